import time
from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta, Struct

from agentic_desktop.model.desktop import Window
from agentic_desktop.model.elements import Element
from agentic_desktop.model.text import clipped, quoted
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import Arguments
from agentic_desktop.operations.support import outline, targets
from agentic_desktop.operations.support.looking import Look
from agentic_desktop.operations.support.memory import Watched
from agentic_desktop.operations.support.waiting import Alarm, patience_of, sources_of

MAX_EVENTS = 40


class Event(Struct, omit_defaults=True):
    # Of a window: opened, closed, focused, title, moved or state. Of an element: focus, state, value, name, children.
    event: str
    window: str
    title: str | None = None
    # Its line, as `inspect` would print it now.
    element: str | None = None

    def __str__(self) -> str:
        return f"{self.event}: {self.element or f'{quoted(self.title or self.window)} ({self.window})'}"


class Events(Struct):
    events: list[Event]
    # Give it as `after`, so that nothing between two calls is missed.
    cursor: str
    # How many more there were.
    dropped: int = 0

    def __str__(self) -> str:
        return "\n".join(map(str, self.events))


class Watch(Arguments, kw_only=True):
    """Return as soon as windows change, or the elements of `window`. It is empty if nothing does.

    The command line goes on, an event a line.
    """

    PHRASE = "Watch for changes"

    window: targets.WindowName | None = None
    after: Annotated[str, Meta(max_length=20, description="The `cursor` of the last reply.")] | None = None

    async def run(self, context: Context) -> Events:
        end, watched = time.monotonic() + patience_of(context), await self._starting_point(context)
        window = next((other for other in await _listed(context) if other.id == watched.window), None)
        alarm = await Alarm.set(context, sources_of(context, window))
        while True:
            stack = await _listed(context)
            events = [e for e in _window_events(watched.stack, stack) if watched.window in (None, e.window)]
            window = next((other for other in stack if other.id == watched.window), None)
            if window and watched.element_changes != alarm.counts[-1]:
                events += await _element_events(context, window, watched.element_changes, alarm.counts[-1])
            watched = Watched(stack, watched.window, alarm.counts[-1])
            if events or time.monotonic() >= end:
                dropped = max(0, len(events) - MAX_EVENTS)
                return Events(events[:MAX_EVENTS], context.memory.keep_watch(watched), dropped)
            await alarm.rings(end - time.monotonic())

    async def _starting_point(self, context: Context) -> Watched:
        if self.after is not None:
            return context.memory.watched(self.after)
        stack = await context.windows.stack()
        listed = [window for window in stack if targets.is_listed(context, window)]
        if self.window is None:
            return Watched(listed, None, 0)
        window = targets.find_window(context, stack, self.window)
        await Look.at(context, window)  # GTK 4 and browsers announce only elements that have been read.
        await context.accessibility.events(window, 0, 0)
        return Watched(listed, window.id, await context.accessibility.changes(window, -1, 0))


async def _listed(context: Context) -> list[Window]:
    return [window for window in await context.windows.stack() if targets.is_listed(context, window)]


def _window_events(before: list[Window], after: list[Window]) -> Iterator[Event]:
    earlier = {window.id: window for window in before}
    for window in after:
        was = earlier.pop(window.id, None)
        happened = {"opened": was is None, "focused": window.focused and not (was and was.focused)}
        if was:
            happened["title"], happened["moved"] = was.title != window.title, was.bounds != window.bounds
            happened["state"] = (was.state, was.visible) != (window.state, window.visible)
        yield from (Event(name, window.id, clipped(window.title, 120)) for name, so in happened.items() if so)
    yield from (Event("closed", window.id, clipped(window.title, 120)) for window in earlier.values())


async def _element_events(context: Context, window: Window, first: int, last: int) -> list[Event]:
    def line(element: Element) -> str:
        return f"{context.memory.show(element, window.id, element.role == 'menuitem')} {outline.describe(element)}"

    found = await context.accessibility.events(window, first, last)
    return [Event(event.kind, window.id, element=line(event.element)) for event in found]

"""What stands between every handler and the workers. It goes by what each method of a part declares."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any, assert_never

from msgspec.structs import replace

from agentic_desktop.broker.applications import Applications, Source, program_of
from agentic_desktop.broker.scope import mentions
from agentic_desktop.broker.scope.blanking import areas_to_blank
from agentic_desktop.broker.scope.handles import Handles
from agentic_desktop.broker.scope.levels import Levels, Rated, rate, sources_in
from agentic_desktop.model.applications import Application
from agentic_desktop.model.desktop import Encoding, Picture, Window
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.input import KeyEvent
from agentic_desktop.model.keys import Key, is_desktop_wide
from agentic_desktop.model.policies import Access, strictest
from agentic_desktop.model.services import TrayItem
from agentic_desktop.operations.context import FirstActionError, closed_to_agent, if_supported, never_a_target
from agentic_desktop.operations.support.memory import Memory
from agentic_desktop.sdk.parts.scope import Filter, Touches
from agentic_desktop.sdk.protocol import Signature

Fetch = Callable[[str, str], Awaitable[Any]]
Send = Callable[[tuple[Any, ...]], Awaitable[Any]]

# A window is still drawn as it fades or flies away, and a stream's frame trails the list of windows.
ANIMATION_SECONDS = 0.6
PICTURE_TRIES = 4


class Scope:
    """For one call."""

    def __init__(
        self, levels: Levels, applications: Applications, memory: Memory, fetch: Fetch, control_pid: int | None
    ):
        self.levels = levels
        self._applications = applications
        self._memory = memory
        self._fetch = fetch
        self._control_pid = control_pid
        self._stack: dict[str, Rated] | None = None
        # Every window that this call has met, as it last was.
        self._windows: dict[str, Rated] = {}
        self._tray: dict[str, tuple[Application, Access]] = {}
        self._handles = Handles(memory)

    async def admit(self, declared: Signature, arguments: Sequence[Any], held: list[Key]) -> Rated | None:
        """Refuses a dispatch that is beyond the agent's level. Returns the window that it goes to, if any."""
        if not (declared.is_scoped and declared.requirement):
            raise DesktopError(Code.DENIED, "That call does not declare what it touches.", "Report this fault.")
        windows: list[Rated] = []
        for touches, position in declared.targets:
            value = None if position is None else arguments[position]
            for window in await self._admit(touches, value, declared.requirement.acts, held):
                windows.append(await self._rated(window))
                self._require(windows[-1], declared.requirement.acts)
        return next(iter(windows), None)

    async def filtered(self, declared: Signature, arguments: tuple[Any, ...], target: Rated | None, send: Send) -> Any:
        """Sends a dispatch that was admitted, and returns as much of its result as the agent may have."""
        assert declared.result_filter is not None
        match declared.result_filter:
            case Filter.UNFILTERED:
                return await send(arguments)
            case Filter.WINDOWS:
                return await self._open_windows(await send(arguments))
            case Filter.ELEMENTS:
                return await self._open_elements(await send(arguments), target)
            case Filter.APPS:
                return await self._open_ones(await send(arguments), lambda app: app.id)
            case Filter.NOTIFICATIONS:
                return await self._open_ones(await send(arguments), lambda notification: notification.app)
            case Filter.TRAY_ITEMS:
                return await self._open_items(await send(arguments))
            case Filter.PICTURE:
                return await self._blanked(arguments, send)
            case unknown:
                assert_never(unknown)

    async def require_operating(self, window: str) -> None:
        self._require(await self._rated(window), acts=True)

    async def application_of(self, window: str) -> Application:
        return (await self._rated(window)).app

    def change_to(self, levels: Levels) -> None:
        self.levels, self._stack, self._windows = levels, None, {}
        self._tray.clear()

    async def _admit(self, touches: Touches, value: Any, acts: bool, held: list[Key]) -> list[str]:  # noqa: C901
        """Returns the windows whose levels must allow it too."""
        match touches:
            case Touches.WINDOW:
                return [] if value is None else [value.id if isinstance(value, Window) else value]
            case Touches.POINT if value and value.window:
                return [value.window]
            case Touches.POINT:
                self._refuse_if_confined("not point at the bare desktop", value is not None)
            case Touches.ELEMENT:
                return self._handles.windows_of(value)
            case Touches.KEYS:
                self._refuse_if_confined("send no shortcut of the desktop's", _is_desktop_wide(value, held))
            case Touches.APP:
                await self._admit_start(value)
            case Touches.PROCESS:
                its = [id_ for id_, each in (await self._read_stack()).items() if each.window.pid == value]
                if not its:
                    raise DesktopError(Code.TARGET_STALE, "That process has no window.", "See `windows list`.")
                return its
            case Touches.NOTIFICATION:
                app = await self._identify(value.app)
                _require(app, self.levels.of(app), acts)
            case Touches.TRAY_ITEM:
                if value not in self._tray:
                    raise DesktopError(Code.TARGET_STALE, "That tray item is gone.", "See `surfaces list`.")
                _require(*self._tray[value], acts)
            case Touches.AREA:
                self._refuse_if_confined("capture only its own windows, where the desktop pictures them by themselves")
            case Touches.SHELL:
                self._refuse_if_confined("not open the launcher")
            case Touches.NO_APPLICATION:
                pass
            case unknown:
                assert_never(unknown)
        return []

    async def _admit_start(self, name: str | None) -> None:
        """Starting an application is no action in it yet, so it asks nobody."""
        if name is not None:
            app = await self._identify(name)
            access = self.levels.of(app)
            _require(app, access, acts=access != "ask")
        elif self.levels.withholds_any:
            message = "The usual application for that may be one that this agent is kept from."
            raise DesktopError(Code.DENIED, message, "Use `apps open` with the `app` to open it in.")

    def _require(self, rated: Rated, acts: bool) -> None:
        window = rated.window
        is_own = window.pid is not None and window.pid == self._control_pid
        if is_own or (window.protected and (acts or not window.readable)):
            raise never_a_target()
        _require(rated.app, rated.access, acts, window)

    def _refuse_if_confined(self, what: str, applies: bool = True) -> None:
        if applies and (policy := self.levels.policy).is_confined:
            message = f"This agent is limited to {', '.join(policy.opened) or 'no application'}, so it may {what}."
            raise DesktopError(Code.DENIED, message, "Name one of its own windows, or use `ask` with `apps`.")

    async def _rated(self, window: str) -> Rated:
        if window not in self._windows and window not in await self._read_stack():
            raise DesktopError(Code.TARGET_STALE, "The window has closed.", "See `windows list`.")
        return self._windows[window]

    async def _identify_all(self, sources: list[Source]) -> dict[Source, Application]:
        return await self._applications.identify(sources, partial(self._fetch, "apps", "installed"))

    async def _identify(self, name: str, pid: int | None = None) -> Application:
        return (await self._identify_all([(name, pid)]))[name, pid]

    async def _rate(self, stack: list[Window]) -> dict[str, Rated]:
        rated = rate(stack, await self._identify_all(sources_in(stack)), self.levels)
        self._windows |= rated
        return rated

    async def _read_stack(self) -> dict[str, Rated]:
        return await self._take_stack(await self._fetch("windows", "stack"))

    async def _take_stack(self, stack: list[Window]) -> dict[str, Rated]:
        rated = self._stack = await self._rate(stack)
        # One that is first seen minimized may still be on its way there.
        closed = {id_ for id_, each in rated.items() if each.is_closed and each.window.ordinary}
        memory, blanked = self._memory, areas_to_blank(rated.values())
        if (blanked, closed) != (memory.blanked, memory.closed_windows):
            memory.blanked, memory.closed_windows, memory.blanked_since = blanked, closed, time.monotonic()
        return rated

    async def _open_windows(self, result: list[Window] | Window | None) -> list[Window] | Window | None:
        if isinstance(result, list):
            return [each.for_agent(self._control_pid) for each in (await self._take_stack(result)).values()]
        if result is None:
            return None
        stack = self._stack if self._stack and result.id in self._stack else await self._read_stack()
        # The stack may know more of it, such as whose notifications it shows.
        listed = stack.get(result.id)
        found = replace(result, senders=listed.window.senders) if listed else result
        others = [each.window for each in stack.values() if each is not listed]
        return (await self._rate([found, *others]))[result.id].for_agent(self._control_pid)

    async def _open_elements(self, result: Any, target: Rated | None) -> Any:
        if target is None:  # No handle was given.
            return result
        if target.of_shell:
            earlier = list(self._windows.values())
            result = mentions.without(mentions.words_of([*earlier, *(await self._read_stack()).values()]), result)
        self._handles.note(result, target.window.id)
        return result

    async def _open_ones(self, listed: list[Any], name_of: Callable[[Any], str]) -> list[Any]:
        apps = await self._identify_all([(name_of(each), None) for each in listed])
        return [each for each in listed if self.levels.of(apps[name_of(each), None]) != "none"]

    async def _open_items(self, items: list[TrayItem]) -> list[TrayItem]:
        stack = await if_supported(self._read_stack(), {})
        for item in items:
            its = (each for each in stack.values() if item.pid and each.window.pid == item.pid and each.window.ordinary)
            # An item's title is free text, so its program counts too.
            titled, program = await self._identify(item.title), await self._identify(program_of(item.pid), item.pid)
            app = next((each.app for each in its), program if program.id and not titled.is_installed else titled)
            named = (self.levels.of(other) for other in (titled, program) if self.levels.singles_out(other))
            self._tray[item.id] = app, strictest(self.levels.of(app), *named)
        return [item for item in items if self._tray[item.id][1] != "none"]

    async def _blanked(self, arguments: tuple[Any, ...], send: Send) -> Picture:
        """Taken between two readings of the windows that agree, and after whatever changed has settled."""
        memory = self._memory
        if self._stack is None:
            await self._read_stack()
        for _ in range(PICTURE_TRIES):
            blanked, since = memory.blanked, memory.blanked_since
            if (unsettled := since + ANIMATION_SECONDS - time.monotonic()) > 0:
                await asyncio.sleep(unsettled)
            given = tuple(replace(each, blanked=blanked) if isinstance(each, Encoding) else each for each in arguments)
            picture: Picture = await send(given)
            await self._read_stack()
            if picture.blanked != blanked:
                message = "This adapter cannot blank the windows that are closed to this agent."
                raise DesktopError(Code.UNSUPPORTED, message, "Use `inspect`.")
            if memory.blanked_since == since:
                return picture
        raise DesktopError(Code.BUSY, "The windows keep moving.", "Capture again in a moment.")


def _require(app: Application, access: Access, acts: bool, window: Window | None = None) -> None:
    if access == "none":
        raise closed_to_agent()
    if acts and access == "ask":
        raise FirstActionError(app, window)
    if acts and access == "see":
        hint = f"Use `ask` with `apps` {app.id}, unless the human has said no."
        raise DesktopError(Code.DENIED, f"This agent may look at {app.label}, and not operate it.", hint, app=app.id)


def _is_desktop_wide(events: list[KeyEvent], held: list[Key]) -> bool:
    pressed = [event.key for event in events if event.down]
    return bool(pressed) and is_desktop_wide(held + pressed)

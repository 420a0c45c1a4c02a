"""Leaving closed applications out of a result, by the filter that its method declares."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from typing import Any, TypeVar, assert_never

from msgspec.structs import replace

from agentic_desktop.broker.scope import mentions
from agentic_desktop.broker.scope.blanking import areas_to_blank, may_cover
from agentic_desktop.broker.scope.call_scope import CallScope
from agentic_desktop.broker.scope.levels import ScopedWindow
from agentic_desktop.model.desktop import Encoding, Picture, Window
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.geometry import Rect
from agentic_desktop.model.media import Player
from agentic_desktop.model.policies import strictest
from agentic_desktop.model.services import TrayItem
from agentic_desktop.operations.context import closed_to_agent, if_supported
from agentic_desktop.sdk.parts.scope import Filter
from agentic_desktop.sdk.proxy import Method

_Item = TypeVar("_Item", TrayItem, Player)
Send = Callable[[tuple[Any, ...]], Awaitable[Any]]

# A window is still drawn as it fades or flies away, and a stream's frame trails the list of windows.
ANIMATION_SECONDS = 0.6
SCREENSHOT_TRIES = 4


class Filters:
    def __init__(self, scope: CallScope):
        self._scope = scope

    async def send(self, declared: Method, arguments: tuple[Any, ...], target: ScopedWindow | None, send: Send) -> Any:
        """Sends a dispatch that was admitted, and returns as much of its result as the agent may have."""
        result = await self._filtered(declared, arguments, target, send)
        is_reading = declared.requirement and not declared.requirement.acts
        if target and is_reading and await self._scope.has_become_closed(target.window.id):
            raise closed_to_agent()
        return result

    async def _filtered(
        self, declared: Method, arguments: tuple[Any, ...], target: ScopedWindow | None, send: Send
    ) -> Any:
        assert declared.result_filter is not None
        match declared.result_filter:
            case Filter.UNFILTERED:
                return await send(arguments)
            case Filter.WINDOWS:
                return await self._filter_windows(await send(arguments))
            case Filter.ELEMENTS:
                return await self._filter_elements(await send(arguments), target)
            case Filter.APPS:
                return await self._filter_by_app(await send(arguments), lambda app: app.id)
            case Filter.NOTIFICATIONS:
                return await self._filter_by_app(await send(arguments), lambda notification: notification.app)
            case Filter.TRAY_ITEMS:
                return await self._filter_by_process(await send(arguments), lambda item: item.title)
            case Filter.PLAYERS:
                return await self._filter_by_process(await send(arguments), lambda player: player.app)
            case Filter.PICTURE:
                return await self._blanked(arguments, send)
            case unknown:
                assert_never(unknown)

    async def _filter_windows(self, result: list[Window] | Window | None) -> list[Window] | Window | None:
        if isinstance(result, list):
            return [each.for_agent(self._scope.control_pid) for each in (await self._scope.take_stack(result)).values()]
        if result is None:
            return None
        stack = self._scope.stack
        if not (stack and result.id in stack):
            stack = await self._scope.read_stack()
        # The stack may know more of it, such as whose notifications it shows.
        listed = stack.get(result.id)
        found = replace(result, senders=listed.window.senders) if listed else result
        others = [each.window for each in stack.values() if each is not listed]
        return (await self._scope.with_levels([found, *others]))[result.id].for_agent(self._scope.control_pid)

    async def _filter_elements(self, result: Any, target: ScopedWindow | None) -> Any:
        if target is None:  # No handle was given.
            return result
        if target.of_shell:
            earlier = list(self._scope.windows.values())
            result = mentions.without(mentions.words_of([*earlier, *(await self._scope.read_stack()).values()]), result)
        self._scope.handles.note(result, target.window.id)
        return result

    async def _filter_by_app(self, listed: list[Any], name_of: Callable[[Any], str]) -> list[Any]:
        apps = await self._scope.identify_all([(name_of(each), None) for each in listed])
        return [each for each in listed if self._scope.levels.of(apps[name_of(each), None]) != "none"]

    async def _filter_by_process(self, items: list[_Item], name_of: Callable[[_Item], str]) -> list[_Item]:
        stack = await if_supported(self._scope.read_stack(), {})
        for item in items:
            windows = (each for each in stack.values() if item.pid and each.window.pid == item.pid)
            owner = next((each.app for each in windows if each.window.ordinary), None)
            # An item's name is free text, so its program counts too.
            titled = await self._scope.identify(name_of(item))
            program = await self._scope.identify(self._scope.program_of(item.pid), item.pid)
            app, levels = owner or (program if program.id and not titled.is_installed else titled), self._scope.levels
            named = (levels.of(other) for other in (titled, program) if levels.has_own_rule(other))
            self._scope.items[item.id] = app, strictest(levels.of(app), *named)
        return [item for item in items if self._scope.items[item.id][1] != "none"]

    async def _blanked(self, arguments: tuple[Any, ...], send: Send) -> Picture:
        """Take a screenshot between two readings of the windows that agree, once any animation has ended."""
        view, area = self._scope.view, next(each for each in arguments if isinstance(each, Rect))
        stack = await self._scope.read_stack() if self._scope.stack is None else self._scope.stack
        measures = True
        for _ in range(SCREENSHOT_TRIES):
            since = view.blanked_since
            if (unsettled := since + ANIMATION_SECONDS - time.monotonic()) > 0:
                await asyncio.sleep(unsettled)
            blanked = await self._to_blank(stack.values(), area, measures)
            given = tuple(replace(each, blanked=blanked) if isinstance(each, Encoding) else each for each in arguments)
            picture: Picture = await send(given)
            stack = await self._scope.read_stack()
            if picture.blanked != blanked:
                message = "This adapter cannot blank the windows that are closed to this agent."
                raise DesktopError(Code.UNSUPPORTED, message, "Use `inspect`.")
            if view.blanked_since == since:
                if await self._to_blank(stack.values(), area, measures) == blanked:
                    return picture
                measures = False  # A window is changing what shows through it.
        raise DesktopError(Code.BUSY, "The windows kept moving during the screenshot.", "Try again in a moment.")

    async def _to_blank(self, stack: Collection[ScopedWindow], area: Rect, measures: bool) -> tuple[Rect, ...]:
        """The areas to blank. Measuring a window costs a screenshot, and an unmeasured one covers nothing."""
        measured: dict[str, tuple[Rect, ...]] = {}
        blanked = areas_to_blank(stack, measured)
        for window in (each.window for each in stack if measures):
            shown = window.bounds.overlap(area)
            if shown and any(map(shown.overlap, blanked)) and may_cover(window, stack, measured):
                with suppress(DesktopError):
                    measured[window.id] = await self._scope.parts.screens.opaque_parts(window)
                blanked = areas_to_blank(stack, measured)
        return blanked

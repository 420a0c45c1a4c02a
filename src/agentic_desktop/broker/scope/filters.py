"""Leaving closed applications out of a result, by the filter that its method declares."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Any, assert_never

from msgspec.structs import replace

from agentic_desktop.broker.applications import program_of
from agentic_desktop.broker.scope import mentions
from agentic_desktop.broker.scope.levels import Rated
from agentic_desktop.broker.scope.survey import Survey
from agentic_desktop.model.desktop import Encoding, Picture, Window
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.policies import strictest
from agentic_desktop.model.services import TrayItem
from agentic_desktop.operations.context import if_supported
from agentic_desktop.sdk.parts.scope import Filter
from agentic_desktop.sdk.protocol import Signature

Send = Callable[[tuple[Any, ...]], Awaitable[Any]]

# A window is still drawn as it fades or flies away, and a stream's frame trails the list of windows.
ANIMATION_SECONDS = 0.6
PICTURE_TRIES = 4


class Filters:
    def __init__(self, survey: Survey):
        self._survey = survey

    async def send(self, declared: Signature, arguments: tuple[Any, ...], target: Rated | None, send: Send) -> Any:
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

    async def _open_windows(self, result: list[Window] | Window | None) -> list[Window] | Window | None:
        if isinstance(result, list):
            return [
                each.for_agent(self._survey.control_pid) for each in (await self._survey.take_stack(result)).values()
            ]
        if result is None:
            return None
        stack = (
            self._survey.stack
            if self._survey.stack and result.id in self._survey.stack
            else await self._survey.read_stack()
        )
        # The stack may know more of it, such as whose notifications it shows.
        listed = stack.get(result.id)
        found = replace(result, senders=listed.window.senders) if listed else result
        others = [each.window for each in stack.values() if each is not listed]
        return (await self._survey.rate([found, *others]))[result.id].for_agent(self._survey.control_pid)

    async def _open_elements(self, result: Any, target: Rated | None) -> Any:
        if target is None:  # No handle was given.
            return result
        if target.of_shell:
            earlier = list(self._survey.windows.values())
            result = mentions.without(
                mentions.words_of([*earlier, *(await self._survey.read_stack()).values()]), result
            )
        self._survey.handles.note(result, target.window.id)
        return result

    async def _open_ones(self, listed: list[Any], name_of: Callable[[Any], str]) -> list[Any]:
        apps = await self._survey.identify_all([(name_of(each), None) for each in listed])
        return [each for each in listed if self._survey.levels.of(apps[name_of(each), None]) != "none"]

    async def _open_items(self, items: list[TrayItem]) -> list[TrayItem]:
        stack = await if_supported(self._survey.read_stack(), {})
        for item in items:
            its = (each for each in stack.values() if item.pid and each.window.pid == item.pid and each.window.ordinary)
            # An item's title is free text, so its program counts too.
            titled, program = (
                await self._survey.identify(item.title),
                await self._survey.identify(program_of(item.pid), item.pid),
            )
            app = next((each.app for each in its), program if program.id and not titled.is_installed else titled)
            named = (
                self._survey.levels.of(other) for other in (titled, program) if self._survey.levels.singles_out(other)
            )
            self._survey.tray[item.id] = app, strictest(self._survey.levels.of(app), *named)
        return [item for item in items if self._survey.tray[item.id][1] != "none"]

    async def _blanked(self, arguments: tuple[Any, ...], send: Send) -> Picture:
        """Taken between two readings of the windows that agree, and after whatever changed has settled."""
        memory = self._survey.memory
        if self._survey.stack is None:
            await self._survey.read_stack()
        for _ in range(PICTURE_TRIES):
            blanked, since = memory.blanked, memory.blanked_since
            if (unsettled := since + ANIMATION_SECONDS - time.monotonic()) > 0:
                await asyncio.sleep(unsettled)
            given = tuple(replace(each, blanked=blanked) if isinstance(each, Encoding) else each for each in arguments)
            picture: Picture = await send(given)
            await self._survey.read_stack()
            if picture.blanked != blanked:
                message = "This adapter cannot blank the windows that are closed to this agent."
                raise DesktopError(Code.UNSUPPORTED, message, "Use `inspect`.")
            if memory.blanked_since == since:
                return picture
        raise DesktopError(Code.BUSY, "The windows keep moving.", "Capture again in a moment.")

"""Refusing a dispatch that is beyond the agent's level, by what its method declares that it touches."""

from collections.abc import Sequence
from typing import Any, assert_never

from agentic_desktop.broker.scope.levels import Rated
from agentic_desktop.broker.scope.survey import Survey
from agentic_desktop.model.applications import Application
from agentic_desktop.model.desktop import App, Window
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.input import KeyEvent
from agentic_desktop.model.keys import Key, is_desktop_wide
from agentic_desktop.model.policies import Access
from agentic_desktop.operations.context import FirstActionError, closed_to_agent, if_supported, never_a_target
from agentic_desktop.sdk.parts.scope import Touches
from agentic_desktop.sdk.protocol import Signature


class Admission:
    def __init__(self, survey: Survey):
        self._survey = survey

    async def admit(self, declared: Signature, arguments: Sequence[Any], held: list[Key]) -> Rated | None:
        """Refuses a dispatch that is beyond the agent's level. Returns the window that it goes to, if any."""
        if not (declared.is_scoped and declared.requirement):
            raise DesktopError(Code.DENIED, "That call does not declare what it touches.", "Report this fault.")
        windows: list[Rated] = []
        given = {touches: None if position is None else arguments[position] for touches, position in declared.targets}
        for touches in given:
            for window in await self._admit(touches, given, declared.requirement.acts, held):
                windows.append(await self._survey.window(window))
                self._require(windows[-1], declared.requirement.acts)
        return next(iter(windows), None)

    async def require_operating(self, window: str) -> None:
        self._require(await self._survey.window(window), acts=True)

    async def _admit(  # noqa: C901
        self, touches: Touches, given: dict[Touches, Any], acts: bool, held: list[Key]
    ) -> list[str]:
        """Returns the windows whose levels must allow it too."""
        value = given[touches]
        match touches:
            case Touches.WINDOW:
                return [] if value is None else [value.id if isinstance(value, Window) else value]
            case Touches.POINT if value and value.window:
                return [value.window]
            case Touches.POINT:
                self._refuse_if_confined("not point at the bare desktop", value is not None)
            case Touches.ELEMENT:
                return self._survey.handles.windows_of(value)
            case Touches.KEYS:
                self._refuse_if_confined("send no shortcut of the desktop's", _is_desktop_wide(value, held))
            case Touches.APP:
                await self._admit_start(value, given.get(Touches.DOCUMENT))
            case Touches.PROCESS:
                its = [id_ for id_, each in (await self._survey.read_stack()).items() if each.window.pid == value]
                if not its:
                    raise DesktopError(Code.TARGET_STALE, "That process has no window.", "See `windows list`.")
                return its
            case Touches.NOTIFICATION:
                app = await self._survey.identify(value.app)
                _require(app, self._survey.levels.of(app), acts)
            case Touches.TRAY_ITEM:
                if value not in self._survey.tray:
                    raise DesktopError(Code.TARGET_STALE, "That tray item is gone.", "See `surfaces list`.")
                _require(*self._survey.tray[value], acts)
            case Touches.AREA:
                self._refuse_if_confined("capture only its own windows, where the desktop pictures them by themselves")
            case Touches.SHELL:
                self._refuse_if_confined("not open the launcher")
            case Touches.DOCUMENT | Touches.NO_APPLICATION:
                pass
            case unknown:
                assert_never(unknown)
        return []

    async def _admit_start(self, name: str | None, document: str | None) -> None:
        """Starting an application is no action in it yet, so it asks nobody."""
        if name is None:
            usual: list[App] = await if_supported(self._survey.fetch("apps", "usual_for", (document,)), [])
            name = next((app.id for app in usual), None)
        if name is not None:
            app = await self._survey.identify(name)
            access = self._survey.levels.of(app)
            _require(app, access, acts=access != "ask")
        elif self._survey.levels.withholds_any:
            message = "The usual application for that is not known, and may be one that this agent is kept from."
            raise DesktopError(Code.DENIED, message, "Use `apps open` with the `app` to open it in.")

    def _require(self, rated: Rated, acts: bool) -> None:
        window = rated.window
        is_own = window.pid is not None and window.pid == self._survey.control_pid
        if is_own or (window.protected and (acts or not window.readable)):
            raise never_a_target()
        _require(rated.app, rated.access, acts, window)

    def _refuse_if_confined(self, what: str, applies: bool = True) -> None:
        if applies and (policy := self._survey.levels.policy).is_confined:
            message = f"This agent is limited to {', '.join(policy.opened) or 'no application'}, so it may {what}."
            raise DesktopError(Code.DENIED, message, "Name one of its own windows, or use `ask` with `apps`.")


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

"""Calling a part in another process. Both ends are derived from the part's declaration."""

import inspect
from collections.abc import Awaitable, Callable
from functools import cache
from typing import Any, Generic, TypeVar, cast, get_args, get_type_hints

from msgspec import Struct

from agentic_desktop.sdk import parts
from agentic_desktop.sdk.parts.base import Connector, Part
from agentic_desktop.sdk.parts.scope import Filter, Touches

_Part = TypeVar("_Part", bound=Part)


class Method(Struct, frozen=True):
    """A part's method, as it is declared."""

    part: str
    name: str
    # The declaration itself, which answers `unsupported`.
    default: Callable[..., Awaitable[Any]]
    signature: inspect.Signature
    # A tuple type, to decode the arguments with.
    arguments: Any
    result: Any
    # None for a method that only the broker itself may call.
    requirement: parts.Requirement | None
    # What it touches, each with the position of the argument that names it, if one does.
    targets: tuple[tuple[Touches, int | None], ...]
    result_filter: Filter | None

    @property
    def acts(self) -> bool:
        return self.requirement is not None and self.requirement.acts

    @property
    def is_scoped(self) -> bool:
        """Whether it declares what it touches and how its result is filtered, as an agent's call requires."""
        kinds = [touches for touches, _ in self.targets]
        return bool(kinds and self.result_filter) and len(set(kinds)) == len(kinds)


Dispatcher = Callable[[Method, tuple[Any, ...]], Awaitable[Any]]
PARTS: dict[str, type[Part]] = {}


class _Proxy(Generic[_Part]):
    def __init__(self, part: Callable[[], _Part]):  # mypy takes no abstract class for a `type`.
        self._part = cast(type[_Part], part)

    def __set_name__(self, owner: type, name: str) -> None:
        self._name, PARTS[name] = name, self._part

    def __get__(self, owner: "Parts", _: type) -> _Part:
        return cast(_Part, _RemotePart(self._name, owner.dispatch))


class Parts:
    """Every part, as a proxy that passes each call to `dispatch`."""

    session = _Proxy(parts.Session)
    screens = _Proxy(parts.Screens)
    windows = _Proxy(parts.Windows)
    pointer = _Proxy(parts.Pointer)
    keyboard = _Proxy(parts.Keyboard)
    takeover = _Proxy(parts.Takeover)
    input_method = _Proxy(parts.InputMethod)
    accessibility = _Proxy(parts.Accessibility)
    apps = _Proxy(parts.Apps)
    app_api = _Proxy(parts.AppApi)
    actions = _Proxy(parts.Actions)
    media = _Proxy(parts.Media)
    runner = _Proxy(parts.Runner)
    launcher = _Proxy(parts.Launcher)
    clipboard = _Proxy(parts.Clipboard)
    notifications = _Proxy(parts.Notifications)
    tray = _Proxy(parts.Tray)
    settings = _Proxy(parts.Settings)
    overlay = _Proxy(parts.Overlay)
    ocr = _Proxy(parts.Recognizer)
    files = _Proxy(parts.Files)
    browser = _Proxy(parts.Browser)
    mail = _Proxy(parts.Mail)
    calendar = _Proxy(parts.Calendar)
    scripts = _Proxy(parts.Scripts)
    video = _Proxy(parts.VideoEncoder)
    sign_in = _Proxy(parts.SignIn)

    def __init__(self, dispatch: Dispatcher):
        self.dispatch = dispatch


class _RemotePart:
    def __init__(self, part: str, dispatch: Dispatcher):
        self._part = part
        self._dispatch = dispatch

    def __getattr__(self, name: str) -> Callable[..., Awaitable[Any]]:
        method = method_of(self._part, name)
        return lambda *args, **kwargs: self._dispatch(method, method.signature.bind(None, *args, **kwargs).args[1:])


@cache
def method_of(part: str, name: str) -> Method:
    function = getattr(PARTS[part], name)
    hints = get_type_hints(function)
    result = hints.pop("return")
    arguments = tuple[*hints.values()] if hints else tuple[()]  # type: ignore[misc]
    requirement: parts.Requirement | None = getattr(function, "requirement", None)
    marks = {key: get_args(hint)[1:] for key, hint in get_type_hints(function, include_extras=True).items()}
    result_filter = next((mark for mark in marks.pop("return") if isinstance(mark, Filter)), None)
    targets: list[tuple[Touches, int | None]] = [
        (mark, position) for position, own in enumerate(marks.values()) for mark in own if isinstance(mark, Touches)
    ]
    if requirement and requirement.touches:
        targets.append((requirement.touches, None))
    if is_connector := issubclass(PARTS[part], Connector):
        targets.append((Touches.NO_APPLICATION, None))
    if is_connector or result is type(None):
        result_filter = Filter.UNFILTERED
    signature = inspect.signature(function)
    return Method(part, name, function, signature, arguments, result, requirement, tuple(targets), result_filter)


def methods_of(part: str) -> list[Method]:
    return [method_of(part, name) for name in vars(PARTS[part]) if not name.startswith("_")]

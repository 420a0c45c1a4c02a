"""The parts for what a desktop keeps beside its windows."""

from typing import Annotated, Protocol

from agentic_desktop.model.desktop import App, Encoding
from agentic_desktop.model.keys import Chord
from agentic_desktop.model.policies import Permission
from agentic_desktop.model.services import ClipboardKind, Copied, Notification, Secrets, Setting, TrayEntry, TrayItem
from agentic_desktop.sdk.parts.requirements import acts, reads
from agentic_desktop.sdk.parts.scope import (
    Filter,
    Touches,
    Unfiltered,
)


class Apps(Protocol):
    @reads(touches=Touches.NO_APPLICATION)
    async def installed(self) -> Annotated[list[App], Filter.APPS]: ...

    @reads(touches=Touches.NO_APPLICATION)
    async def locate(self, path: str) -> Unfiltered[str]:
        """A path with its links followed, whether or not it exists. The layer's own files are `denied`."""

    @acts(Permission.LAUNCH)
    async def launch(self, app: Annotated[str, Touches.APP]) -> Unfiltered[int | None]:
        """Start an application so that it outlives the worker. Returns its process id, if known."""

    @acts(Permission.LAUNCH)
    async def open(
        self, target: Annotated[str, Touches.DOCUMENT], app: Annotated[str | None, Touches.APP]
    ) -> Unfiltered[int | None]:
        """Like `launch`, with a URL or a located path. Without `app`, in the human's usual application for it."""

    @reads(touches=Touches.NO_APPLICATION, optional=True)
    async def usual_for(self, target: str) -> Annotated[list[App], Filter.APPS]:
        """The application that `open` would use without `app`. It is empty if that is not known."""

    @reads(touches=Touches.NO_APPLICATION)
    async def descends(self, process: int, launched: int) -> Unfiltered[bool]:
        """Whether a process is the launched one, or was started by it."""

    @acts(Permission.LAUNCH)
    async def kill(self, pid: Annotated[int, Touches.PROCESS]) -> None:
        """A process of the desktop or the system is `denied`."""


class Launcher(Protocol):
    @acts(Permission.LAUNCH, touches=Touches.SHELL)
    async def open(self) -> None:
        """Show the desktop's own search for applications, which takes the focus."""


class Clipboard(Protocol):
    @reads(Permission.CLIPBOARD_READ, touches=Touches.NO_APPLICATION)
    async def read(self, kind: ClipboardKind | None, encoding: Encoding) -> Unfiltered[Copied]:
        """That kind, or else the richest. What a password manager marked as secret is `denied`."""

    @reads(touches=Touches.NO_APPLICATION, optional=True)
    async def secrets(self) -> Unfiltered[Secrets]:
        """Asked before most actions, so it is quick, and reads no content. Text that is lent does not count."""

    @acts(Permission.CLIPBOARD_WRITE, touches=Touches.NO_APPLICATION)
    async def write(self, content: Copied) -> Unfiltered[bool]:
        """It outlives the worker. Returns whether the desktop then offered it."""

    @acts(Permission.CLIPBOARD_WRITE, touches=Touches.NO_APPLICATION)
    async def lend(self, text: str) -> None:
        """Offer text for one paste, and keep what was there."""

    @reads(touches=Touches.NO_APPLICATION)
    async def is_lent(self) -> Unfiltered[bool]:
        """False once someone else has copied something."""

    async def give_back(self) -> None:
        """After `lend`: offer again what was there, unless the human has copied since. Only the broker calls it."""


class Notifications(Protocol):
    @reads(Permission.NOTIFICATIONS, touches=Touches.NO_APPLICATION)
    async def current(self) -> Annotated[list[Notification], Filter.NOTIFICATIONS]:
        """Newest first."""

    @reads(Permission.NOTIFICATIONS, touches=Touches.NO_APPLICATION)
    async def changes(self, seen: int, patience: float) -> Unfiltered[int]:
        """Like `Windows.changes`."""

    @acts(Permission.NOTIFICATIONS)
    async def dismiss(self, notification: Annotated[Notification, Touches.NOTIFICATION]) -> None:
        """One that has been replaced since it was read raises `target_stale`, here and in `act`."""

    @acts(Permission.NOTIFICATIONS)
    async def act(self, notification: Annotated[Notification, Touches.NOTIFICATION], action: str) -> None: ...


class Tray(Protocol):
    """Other programs' items. The layer's own is not among them."""

    @reads(Permission.ACCESSIBILITY, touches=Touches.NO_APPLICATION)
    async def items(self) -> Annotated[list[TrayItem], Filter.TRAY_ITEMS]: ...

    @reads(Permission.ACCESSIBILITY)
    async def menu(self, item: Annotated[str, Touches.TRAY_ITEM]) -> Unfiltered[list[TrayEntry]]: ...

    @acts(Permission.ELEMENTS)
    async def activate(self, item: Annotated[str, Touches.TRAY_ITEM], entry: int | None) -> None:
        """Choose an entry of its menu, or with None do what a click on the item does."""


class Settings(Protocol):
    """Values are `light` or `dark`, `on` or `off`, or a whole percentage."""

    @reads(Permission.SETTINGS, touches=Touches.NO_APPLICATION)
    async def read(self, name: Setting) -> Unfiltered[str]: ...

    @acts(Permission.SETTINGS, touches=Touches.NO_APPLICATION)
    async def write(self, name: Setting, value: str) -> None: ...

    @reads(Permission.KEYBOARD, touches=Touches.NO_APPLICATION, optional=True)
    async def session_shortcuts(self) -> Unfiltered[list[Chord]]:
        """Those that lock or end the session, as the human has them now. It is asked before each shortcut."""

"""What a desktop keeps beside its windows: the clipboard, notifications, tray items and settings."""

from typing import Literal

from msgspec import Struct

from agentic_desktop.model.desktop import Picture

ClipboardKind = Literal["text", "image", "files"]
# The primary selection, which the middle button pastes, is only on Linux.
ClipboardPlace = Literal["clipboard", "primary"]
# Whether what is there is marked as secret. None if its owner does not answer.
Secrets = dict[ClipboardPlace, bool | None]
Setting = Literal["appearance", "do_not_disturb", "volume", "muted"]


class Copied(Struct, kw_only=True):
    """The kinds that the clipboard offers, and the content of one of them."""

    kinds: tuple[ClipboardKind, ...] = ()
    text: str | None = None
    image: Picture | None = None
    files: tuple[str, ...] | None = None


class Notification(Struct, frozen=True):
    id: str
    app: str
    title: str
    body: str
    # Their labels. `default` stands for a click on the notification itself.
    actions: tuple[str, ...]


class TrayEntry(Struct, frozen=True):
    id: int
    # Its label, after those of the submenus that lead to it.
    path: tuple[str, ...]
    enabled: bool
    checked: bool | None


class TrayItem(Struct, frozen=True):
    id: str
    title: str
    pid: int | None

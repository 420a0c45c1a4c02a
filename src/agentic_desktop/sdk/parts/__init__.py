"""The parts that a desktop is composed from.

Every method is one short dispatch from the broker. Arguments and results cross a process boundary, so
they are model values. Coordinates are the desktop's logical ones. A part raises `DesktopError`, with
`delivery` set if anything was sent before it failed, and never answers "empty" for "could not read".
"""

from agentic_desktop.sdk.parts.accessibility import Accessibility
from agentic_desktop.sdk.parts.accounts import Calendar, Mail, SignIn
from agentic_desktop.sdk.parts.applications import Actions, AppApi, Media, Runner
from agentic_desktop.sdk.parts.browser import Browser
from agentic_desktop.sdk.parts.display import Overlay, Recognizer, Screens, Session, Windows
from agentic_desktop.sdk.parts.files import Files
from agentic_desktop.sdk.parts.input import InputMethod, Keyboard, Pointer, Takeover
from agentic_desktop.sdk.parts.requirements import Requirement
from agentic_desktop.sdk.parts.scripts import Scripts
from agentic_desktop.sdk.parts.services import Apps, Clipboard, Launcher, Notifications, Settings, Tray
from agentic_desktop.sdk.parts.video import VideoEncoder

__all__ = [
    "CONSENTED_PARTS", "OPTIONAL_PARTS", "Accessibility", "Actions", "AppApi", "Apps", "Browser", "Calendar",
    "Clipboard", "Files", "InputMethod", "Keyboard", "Launcher", "Mail", "Media", "Notifications", "Overlay", "Pointer",
    "Recognizer", "Requirement", "Runner", "Screens", "Scripts", "Session", "Settings", "SignIn", "Takeover", "Tray",
    "VideoEncoder", "Windows",
]  # fmt: skip

# A desktop that lacks only these is still ready for work.
OPTIONAL_PARTS = (
    "takeover", "launcher", "clipboard", "notifications", "tray", "settings", "overlay", "ocr", "files", "browser",
    "mail", "calendar", "app_api", "actions", "media", "runner", "scripts", "video",
)  # fmt: skip
# A desktop may ask the user's consent for these at Enable. Any other part needs its permission beforehand.
CONSENTED_PARTS = ("screens", "pointer", "keyboard")

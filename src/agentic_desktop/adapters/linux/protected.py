"""Programs whose windows ask the human for consent or a password, or lock the screen."""

import re

from agentic_desktop.adapters.linux.processes import program_of

_PROGRAMS = re.compile(
    r"polkit|policykit|pinentry|askpass|gcr-prompter|kwalletd|ksecretd|kdesu|gksu|lxqt-sudo"
    r"|screensaver(?!-(preferences|settings|demo))|screenlocker|light-locker|^(i3|x|s|xsecure|sway)lock"
    r"|kscreenlock|^(gtk|hypr|way)lock|xdg-desktop-por|impl\.portal",
    re.IGNORECASE,
)


def is_protected(app: str, pid: int | None) -> bool:
    """By either name, since a lock screen's window often has none of its own."""
    return any(_PROGRAMS.search(name) for name in (app, program_of(pid)))

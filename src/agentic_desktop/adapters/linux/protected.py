"""Programs whose windows ask the human for consent or a password, or lock the screen."""

import re
from contextlib import suppress
from pathlib import Path

_PROGRAMS = re.compile(
    r"polkit|policykit|pinentry|askpass|gcr-prompter|kwalletd|ksecretd|kdesu|gksu|lxqt-sudo"
    r"|screensaver(?!-(preferences|settings|demo))|screenlocker|light-locker|^(i3|x|s|xsecure|sway)lock"
    r"|xdg-desktop-portal",
    re.IGNORECASE,
)


def is_protected(app: str, pid: int | None) -> bool:
    """By either name, since a lock screen's window often has none of its own."""
    names = [app]
    if pid:
        with suppress(OSError):
            names.append(Path(f"/proc/{pid}/comm").read_text(errors="replace"))
    return any(_PROGRAMS.search(name) for name in names)

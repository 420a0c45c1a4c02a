"""The steps that each platform's `setup` and `uninstall` are made of."""

import shutil
import subprocess
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import NamedTuple

from agentic_desktop.model.desktop import Capability, Support
from agentic_desktop.model.product import COMMAND

AUTOSTART = "Show the switch at each login? Agent access always starts disabled."
AUTOSTARTS = "The switch appears at each login, disabled."
DECLINED = f"Left off. Run `{COMMAND} setup` again to change that."
# Asks the user a question, unless the flag that is given with it has accepted it beforehand. With no flag, only
# an answer at the terminal accepts it.
Offer = Callable[[str, str | None], bool]
Outcome = tuple[Support, str]


class Step(NamedTuple):
    """A change that can be shown before it is made."""

    description: str
    run: Callable[[], object]


async def attempt(name: str, work: Awaitable[Outcome], *failures: type[Exception]) -> Capability:
    expected: tuple[type[Exception], ...] = (OSError, subprocess.CalledProcessError, *failures)
    try:
        return Capability(name, *await work)
    except expected as error:
        return Capability(name, "unsupported", f"It failed: {error}")


def removals(*paths: Path) -> list[Step]:
    """A step to remove each path that exists. A link is removed, and not what it points to."""

    def removal(path: Path) -> Step:
        is_folder = path.is_dir() and not path.is_symlink()
        return Step(f"Remove {path}", lambda: shutil.rmtree(path) if is_folder else path.unlink(missing_ok=True))

    return [removal(path) for path in paths if path.exists() or path.is_symlink()]

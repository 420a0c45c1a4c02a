"""Where the layer keeps its files, and which desktop session a process belongs to."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from msgspec import Struct

from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.product import DISTRIBUTION
from agentic_desktop.system import FACTS, access, agent_socket, session

HOME_VARIABLE = "W3BS_DESKTOP_HOME"
AGENT_VARIABLE = "W3BS_DESKTOP_AGENT"
TOKEN_VARIABLE = "W3BS_DESKTOP_TOKEN"
NO_SESSION = "none"
# An own desktop's home, as its applications see it. The granted folders are mounted under the user's.
OWN_HOME = "/home/own-desktop"
# As a file's name, Windows would take these for a device or for another name.
_RESERVED = r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?|.*\."


class Locations(Struct, frozen=True):
    data: Path
    runtime: Path
    session: str

    @classmethod
    def of(cls, environ: Mapping[str, str]) -> Self:
        name = session.current(environ).name or NO_SESSION
        if home := environ.get(HOME_VARIABLE):
            root = Path(home).expanduser().absolute()
            return cls(root / "data", root / "run", name)
        import platformdirs  # Slow to import, and a client that was given a home never needs it.

        data = platformdirs.user_data_path(DISTRIBUTION, appauthor=False)
        return cls(data, session.runtime_folder(DISTRIBUTION, data), name)

    @property
    def socket(self) -> Path:
        return agent_socket.address(DISTRIBUTION, self.runtime, self.session)

    @property
    def ledger(self) -> Path:
        return self.runtime / f"{self.session}.ledger"

    @property
    def store(self) -> Path:
        return self.data / "store.sqlite3"

    @property
    def log(self) -> Path:
        return self.data / f"{self.session}.log"

    @property
    def consent(self) -> Path:
        return self.data / "consent"

    @property
    def own_desktops(self) -> Path:
        return self.data / "desktops"

    def browser_profile(self, agent: str) -> Path:
        return self.data / "browser" / agent_name(agent)

    def token(self, agent: str) -> Path:
        return self.data / "tokens" / agent_name(agent)


def agent_name(name: str) -> str:
    """The canonical spelling of an agent's name, which is also safe as a file name and in a prompt."""
    if not re.fullmatch(r"[a-z0-9][a-z0-9._-]{0,39}", name, re.ASCII | re.IGNORECASE):
        hint = "Use up to 40 letters, digits, dots, dashes and underscores, starting with a letter or digit."
        raise DesktopError(Code.INVALID, f"{name[:60]!r} cannot be an agent's name.", hint)
    if FACTS.reserves_names and re.fullmatch(_RESERVED, name, re.IGNORECASE):
        raise DesktopError(Code.INVALID, f"Windows reserves the name {name!r}.", "Choose another name.")
    return name.lower()


def make_private(folder: Path) -> None:
    """Create a folder that only this user can enter."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    require_own(folder)
    access.restrict_to_user(folder)


def require_own(folder: Path) -> None:
    """Refuse a folder that another user may have planted, as is possible under /tmp."""
    if not (access.is_own(folder) and folder.is_dir()):
        raise foreign_folder(folder)


def foreign_folder(folder: Path | str) -> DesktopError:
    hint = f"Remove it, or set {HOME_VARIABLE} to a folder of your own."
    return DesktopError(Code.DENIED, f"{folder} is not a folder of this user.", hint)


def without_agent_identity(environ: Mapping[str, str]) -> dict[str, str]:
    """Whoever starts the layer may be an agent, whose identity must not reach the programs that the layer launches."""
    return {name: value for name, value in environ.items() if name not in (AGENT_VARIABLE, TOKEN_VARIABLE)}

"""Places that no grant reaches, since they run code as the user, hold secrets or widen an agent's access."""

import os
import re
import site
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePath

from agentic_desktop.connectors.files import system
from agentic_desktop.model.documents import SECRETS_IN_CONFIG, SECRETS_IN_HOME
from agentic_desktop.model.files import config_home, home_of
from agentic_desktop.model.locations import Locations
from agentic_desktop.model.product import COMMAND
from agentic_desktop.model.protected_names import PROTECTED_NAMES

_NAMES = PROTECTED_NAMES | system.places.NAMES
_IN_HOME = (
    # Shells, and the programs that they find first
    ".bash_aliases", ".bash_completion", ".bash_login", ".bash_logout", ".bash_profile", ".bashrc", ".bashrc.d",
    ".cshrc", ".inputrc", ".kshrc", ".login", ".oh-my-zsh", ".profile", ".screenrc", ".tcshrc", ".tmux", ".tmux.conf",
    ".zlogin", ".zlogout", ".zprofile", ".zshenv", ".zshrc", ".cargo/bin", ".local/bin", "bin", "go/bin",
    # Editors and tools that run what their settings say
    ".cargo/config.toml", ".emacs", ".emacs.d", ".emacs.el", ".exrc", ".gdbinit", ".gitconfig", ".gvimrc", ".hgrc",
    ".ipython", ".jupyter", ".mailcap", ".Rprofile", ".vim", ".vimrc",
    *SECRETS_IN_HOME,
)  # fmt: skip
_IN_CONFIG = (
    "direnv", "emacs", "fish", "git", "nushell", "nvim", "opencode", "pip", "powershell", "tmux", "uv", "zsh",
    *SECRETS_IN_CONFIG,
)  # fmt: skip
# Each moves one of the places above.
_VARIABLES = (
    "AWS_SHARED_CREDENTIALS_FILE", "BASH_ENV", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GIT_CONFIG_GLOBAL", "GNUPGHOME",
    "PASSWORD_STORE_DIR", "PYTHONSTARTUP", "XAUTHORITY",
)  # fmt: skip


def _places(environ: Mapping[str, str]) -> Iterator[str | Path]:
    home, own = home_of(environ), Locations.of(environ)
    yield from (own.data, own.runtime, Path(__file__).parents[2])
    yield from (path for path in sys.path if Path(path).is_absolute())
    yield from (site.getusersitepackages(), Path(sys.executable).with_name(COMMAND))
    yield sys.prefix if sys.prefix != sys.base_prefix else sys.executable
    yield from (home / name for name in (*_IN_HOME, *_NAMES))  # Each may be a link to elsewhere.
    yield from (config_home(environ) / name for name in _IN_CONFIG)
    yield from system.places.protected(environ)
    yield from filter(None, map(environ.get, _VARIABLES))
    if shell_home := environ.get("ZDOTDIR"):
        yield from (Path(shell_home, name) for name in _IN_HOME if name.startswith(".z"))


def _parts(path: str | PurePath) -> tuple[str, ...]:
    """The path's names in lower case, since some file systems ignore the case."""
    return system.disk.comparable(PurePath(str(path).casefold())).parts


def _real(path: Path) -> str:
    """The real path. A Mac's firmlinks give each of the user's files a second one, which agents cannot use."""
    return re.sub("^/System/Volumes/Data(/|$)", "/", os.path.realpath(path))


class Protected:
    def __init__(self, environ: Mapping[str, str]):
        self.home = PurePath(_real(home_of(environ)))
        self.data = Locations.of(environ).data
        places = [Path(place) for place in _places(environ)]
        self._places = {_parts(form) for place in places for form in (place, _real(place))}
        # A link on the way to one counts too, since replacing it would move the place.
        paths = {path for place in places for path in (place, *place.parents)}
        real = {folder: _real(folder) for folder in {path.parent for path in paths}}
        resolved = (Path(real[path.parent], path.name) for path in paths)
        self._ancestors = {_parts(ancestor) for ancestor in resolved}
        self._ancestors |= {place[:n] for place in self._places for n in range(len(place))}

    def covers(self, path: PurePath) -> bool:
        parts = _parts(path)
        is_named = not _NAMES.isdisjoint(parts)
        return is_named or any(parts[: n + 1] in self._places for n in range(len(parts)))

    def is_stem(self, path: PurePath) -> bool:
        """Whether adding an extension would make it a protected place."""
        *folder, name = _parts(path)
        beside = (place[-1] for place in self._places if list(place[:-1]) == folder)
        return any(other != name == PurePath(other).stem for other in (*PROTECTED_NAMES, *beside))

    def is_ancestor(self, path: PurePath) -> bool:
        return _parts(path) in self._ancestors

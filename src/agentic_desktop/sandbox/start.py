"""python -m agentic_desktop.sandbox.start DATA RUNTIME AGENT FOLDER...

Starts an agent's own desktop unless it runs, mounts the folders that it lacks, and prints one reply.
"""

import fcntl
import os
import pwd
import shutil
import site
import subprocess
import sys
from pathlib import Path

import msgspec

from agentic_desktop.connectors.files.protected import Protected
from agentic_desktop.model.envelope import Reply
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.files import home_of
from agentic_desktop.model.locations import NO_SESSION, OWN_HOME, Locations, make_private
from agentic_desktop.model.product import SESSION_MODULE, module_command
from agentic_desktop.model.text import one_line
from agentic_desktop.own_desktop import servers
from agentic_desktop.own_desktop.address import PROXY_PORT, PROXY_VARIABLE, Address, runtime_folder
from agentic_desktop.platforms.linux.freedesktop.subprocesses import EXPOSE_TREE
from agentic_desktop.platforms.linux.install import packages
from agentic_desktop.sandbox import folders, mounts

_INHERITED = ("LANG", "LANGUAGE", "LC_", "TZ", "PYTHONPATH", "PYTHONHOME", "PYTHONPYCACHEPREFIX", "LD_LIBRARY_PATH")
_NO_NAMESPACES = (
    "It needs user namespaces. A container may have none. On Ubuntu, AppArmor needs the profile "
    "`bwrap-userns-restrict` of the package apparmor-profiles."
)


def start(locations: Locations, address: Address) -> None:
    if missing := packages.missing(packages.OWN_DESKTOP):
        raise DesktopError(Code.UNSUPPORTED, "An own desktop needs more packages.", packages.how_to_install(missing))
    with address.listen() as listener:
        users, runtime = _users(), str(runtime_folder())
        command = [
            shutil.which("bwrap") or "bwrap",
            *("--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--new-session", "--as-pid-1"),
            *("--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--tmpfs", "/var/tmp", "--tmpfs", "/run"),
            *("--perms", "0700", "--dir", runtime, "--perms", "1777", "--dir", "/tmp/.X11-unix"),
            *mounts.read_only(locations, home_of(os.environ)),
            *("--ro-bind-data", str(users), "/etc/passwd", "--bind", str(address.home), OWN_HOME, "--chdir", OWN_HOME),
            *("--remount-ro", "/"),  # Or a file saved beside a granted folder would be lost without a word.
            *module_command(SESSION_MODULE, str(listener.fileno())),
        ]
        sandbox = subprocess.Popen(
            command,
            env=_environ(runtime),
            pass_fds=(listener.fileno(), users),
            start_new_session=True,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
    assert sandbox.stdout is not None
    if not (line := sandbox.stdout.readline(10_000)):
        cause = sandbox.communicate()[1].decode(errors="replace").strip()
        raise mounts.unconfinable(one_line(cause[-300:]), _NO_NAMESPACES)
    if fault := msgspec.json.decode(line, type=Reply).error:
        raise DesktopError.from_fault(fault)


def _make_home(home: Path) -> None:
    """It gets the default applications of the user's kind of desktop."""
    make_private(home)
    names = (*os.environ.get("XDG_CURRENT_DESKTOP", "").lower().split(":"), "gnome", "kde")
    for defaults in (Path(f"/usr/share/applications/{name}-mimeapps.list") for name in names):
        if defaults.exists():
            (home / ".config").mkdir(exist_ok=True)
            shutil.copyfile(defaults, home / ".config/mimeapps.list")
            return


def _environ(runtime: str) -> dict[str, str]:
    proxy = f"http://127.0.0.1:{PROXY_PORT}"
    return {
        "LANG": "C.UTF-8",
        **{name: value for name, value in os.environ.items() if name.startswith(_INHERITED)},
        **servers.ENVIRON,
        **EXPOSE_TREE,
        **dict.fromkeys(("USER", "LOGNAME"), _user_name()),
        **dict.fromkeys(("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"), proxy),
        **dict.fromkeys(("no_proxy", "NO_PROXY"), "localhost,127.0.0.1,::1"),  # As browsers have it.
        PROXY_VARIABLE: str(PROXY_PORT),
        "HOME": OWN_HOME,
        "XDG_RUNTIME_DIR": runtime,
        "PATH": "/usr/local/bin:/usr/bin:/bin",
        "SHELL": "/bin/bash",
        "PYTHONUSERBASE": site.getuserbase(),
    }


def _user_name() -> str:
    return os.environ.get("USER") or pwd.getpwuid(os.getuid()).pw_name


def _users() -> int:
    """An /etc/passwd for the programs that look there for the home."""
    descriptor = os.memfd_create("passwd")
    os.pwrite(descriptor, f"{_user_name()}:x:{os.getuid()}:{os.getgid()}::{OWN_HOME}:/bin/bash\n".encode(), 0)
    return descriptor


def main(data: str, runtime: str, agent: str, *granted: str) -> None:
    locations = Locations(Path(data), Path(runtime), NO_SESSION)
    address = Address.of(locations, agent)
    folders.require_grantable(granted, Protected(os.environ))
    if not address.home.exists():
        _make_home(address.home)
    fcntl.flock(os.open(address.folder, os.O_RDONLY), fcntl.LOCK_EX)  # Another session's broker may start it too.
    if not address.pid():
        start(locations, address)
    if (granted or address.mounted.dead) and (pid := address.pid()):
        folders.update(pid, address.mounted, granted)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
        reply = Reply(ok=True)
    except DesktopError as error:
        reply = Reply(ok=False, error=error.fault())
    print(msgspec.json.encode(reply).decode())

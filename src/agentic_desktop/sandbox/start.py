"""Starts an agent's own desktop unless it runs, and prints one reply: python -m …start DATA RUNTIME AGENT FOLDER…"""

import fcntl
import os
import pwd
import site
import subprocess
import sys
from pathlib import Path

import msgspec

from agentic_desktop.connectors.files.protected import Protected
from agentic_desktop.model.envelope import Reply
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.files import home_of
from agentic_desktop.model.locations import NO_SESSION, Locations, make_private
from agentic_desktop.model.product import SESSION_MODULE, module_command
from agentic_desktop.model.text import one_line
from agentic_desktop.own_desktop import servers
from agentic_desktop.own_desktop.address import HOME, PROXY_PORT, Address, runtime_folder
from agentic_desktop.platforms.linux.freedesktop.subprocesses import EXPOSE_TREE
from agentic_desktop.platforms.linux.install import packages
from agentic_desktop.sandbox import mounts

_INHERITED = ("LANG", "LANGUAGE", "LC_", "TZ", "PYTHONPATH", "PYTHONHOME", "PYTHONPYCACHEPREFIX", "LD_LIBRARY_PATH")
_NO_NAMESPACES = (
    "It needs user namespaces. A container may have none. On Ubuntu, AppArmor needs the profile "
    "`bwrap-userns-restrict` of the package apparmor-profiles."
)


def start(locations: Locations, address: Address, folders: tuple[str, ...]) -> Reply:
    if missing := packages.missing(packages.OWN_DESKTOP):
        raise DesktopError(Code.UNSUPPORTED, "An own desktop needs more packages.", packages.how_to_install(missing))
    with address.listen(folders) as listener:
        descriptors, runtime = [listener.fileno()], str(runtime_folder())
        descriptors.append(users := _users())
        command = [
            *("bwrap", "--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--new-session", "--as-pid-1"),
            *("--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--tmpfs", "/var/tmp", "--tmpfs", "/run"),
            *("--perms", "0700", "--dir", runtime, "--perms", "1777", "--dir", "/tmp/.X11-unix"),
            *mounts.read_only(locations, home_of(os.environ)),
            *("--ro-bind-data", str(users), "/etc/passwd", "--bind", str(address.home), HOME, "--chdir", HOME),
            *mounts.granted(folders, Protected(os.environ), descriptors),
            *("--remount-ro", "/"),  # Or a file saved beside a granted folder would be lost without a word.
            *module_command(SESSION_MODULE, str(listener.fileno())),
        ]
        sandbox = subprocess.Popen(
            command,
            env=_environ(runtime),
            pass_fds=descriptors,
            start_new_session=True,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
    assert sandbox.stdout is not None
    if line := sandbox.stdout.readline(10_000):
        return msgspec.json.decode(line, type=Reply)
    raise mounts.unconfinable(
        one_line(sandbox.communicate()[1].decode(errors="replace").strip()[-300:]), _NO_NAMESPACES
    )


def _environ(runtime: str) -> dict[str, str]:
    proxy = f"http://127.0.0.1:{PROXY_PORT}"
    return {
        "LANG": "C.UTF-8",
        **{name: value for name, value in os.environ.items() if name.startswith(_INHERITED)},
        **servers.ENVIRON,
        **EXPOSE_TREE,
        **dict.fromkeys(("USER", "LOGNAME"), _user_name()),
        **dict.fromkeys(("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"), proxy),
        "HOME": HOME,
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
    os.pwrite(descriptor, f"{_user_name()}:x:{os.getuid()}:{os.getgid()}::{HOME}:/bin/bash\n".encode(), 0)
    return descriptor


def main(data: str, runtime: str, agent: str, *folders: str) -> Reply:
    locations = Locations(Path(data), Path(runtime), NO_SESSION)
    address = Address.of(locations, agent)
    try:
        make_private(address.home)
        fcntl.flock(os.open(address.folder, os.O_RDONLY), fcntl.LOCK_EX)  # Another session's broker may start it too.
        return Reply(ok=True) if address.pid() else start(locations, address, folders)
    except DesktopError as error:
        return Reply(ok=False, error=error.fault())


if __name__ == "__main__":
    print(msgspec.json.encode(main(*sys.argv[1:])).decode())

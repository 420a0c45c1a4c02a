"""The first process in an own desktop's sandbox: python -m agentic_desktop.own_desktop.session LISTENER

It starts the servers, prints one reply, and then starts the workers and the views. It outlives the broker.
"""

import ctypes
import os
import signal
import socket
import sys
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from agentic_desktop.model.envelope import Reply
from agentic_desktop.model.errors import DesktopError
from agentic_desktop.model.product import VIEW_MODULE, WORKER_MODULE, module_command
from agentic_desktop.own_desktop.address import PROXY_PORT, Request
from agentic_desktop.own_desktop.servers import SIZE, Servers, wait_for

_PR_SET_DUMPABLE, _JOIN_SESSION_KEYRING = 4, 1
_KEYCTL = {"x86_64": 250, "aarch64": 219, "riscv64": 219}
_MODULES = {Request.WORKER: WORKER_MODULE, Request.VIEW: VIEW_MODULE}
_RESTART_SECONDS = 0.5


class Session:
    def __init__(self) -> None:
        self._servers = Servers(dict(os.environ), Path(os.environ["XDG_RUNTIME_DIR"], "desktop.log"))
        # GLX would load a software renderer of some 40 MB. Applications that need OpenGL have EGL.
        self._servers.start(SIZE, "-extension", "GLX")
        # Some applications crash without a system bus. This one has none of the system's services.
        self._servers.environ["DBUS_SYSTEM_BUS_ADDRESS"] = self._servers.environ["DBUS_SESSION_BUS_ADDRESS"]
        self._essential = {process.pid for process in self._servers.started}
        self._start_window_manager()
        wait_for("The window manager", self._servers.has_window_manager)

    def serve(self, listener: socket.socket) -> None:
        signal.signal(signal.SIGCHLD, self._reap)
        while True:
            with suppress(OSError, ValueError), listener.accept()[0] as connection:
                request, descriptors, _, _ = socket.recv_fds(connection, 1, 1)
                answer = self._answer(Request(request), *descriptors)
                try:
                    socket.send_fds(connection, [request], [answer])
                finally:
                    os.close(answer)

    def _answer(self, request: Request, channel: int = -1) -> int:
        if request is Request.PROXY:
            return socket.create_server(("127.0.0.1", PROXY_PORT)).detach()
        with socket.socket(fileno=channel) as end:
            process = self._servers.spawn(module_command(_MODULES[request]), stdin=end)
        self._servers.started.remove(process)
        return os.pidfd_open(process.pid)

    def _start_window_manager(self) -> None:
        self._window_manager = self._servers.start_window_manager("--compositor=off").pid

    def _reap(self, *_: object) -> None:
        """Orphans come to the first process too."""
        with suppress(ChildProcessError):
            while pid := os.waitpid(-1, os.WNOHANG)[0]:
                if pid in self._essential:
                    os._exit(1)
                if pid == self._window_manager:
                    time.sleep(_RESTART_SECONDS)
                    self._start_window_manager()


def _isolate() -> None:
    """Keep applications from tracing this process, and leave the kernel keyring of the user's login."""
    libc = ctypes.CDLL(None)
    libc.prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)
    if keyctl := _KEYCTL.get(os.uname().machine):
        libc.syscall(keyctl, _JOIN_SESSION_KEYRING, None)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # From inside, only a signal with a handler reaches a first process.


def main(listener: socket.socket) -> int:
    _isolate()
    try:
        session = Session()
    except DesktopError as error:
        print(msgspec.json.encode(Reply(ok=False, error=error.fault())).decode())
        return 1
    listener.listen()
    print(msgspec.json.encode(Reply(ok=True)).decode(), flush=True)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    session.serve(listener)
    return 0


if __name__ == "__main__":
    sys.exit(main(socket.socket(fileno=int(sys.argv[1]))))

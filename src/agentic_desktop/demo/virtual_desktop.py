"""A throwaway desktop on the servers of an agent's own. It has no sandbox, so it also runs in a container.

Its environment is built from nothing, so what runs there has no address of the user's display, bus or data.
"""

import os
import site
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from agentic_desktop.model.locations import HOME_VARIABLE
from agentic_desktop.own_desktop import servers

_INHERITED = ("PATH", "LD_LIBRARY_PATH", "PYTHONPATH", "PYTHONHOME", "PYTHONPYCACHEPREFIX")


class VirtualDesktop(servers.Servers):
    def __init__(self, root: Path):
        self.home, runtime = root / "home", root / "run"
        self.home.mkdir()
        runtime.mkdir(mode=0o700)
        environ = {name: os.environ[name] for name in _INHERITED if name in os.environ} | {
            "HOME": str(self.home),
            "XDG_RUNTIME_DIR": str(runtime),
            HOME_VARIABLE: str(root / "layer"),
            # Python would look for packages installed with --user under the new home.
            "PYTHONUSERBASE": site.getuserbase(),
            "LANG": "C.UTF-8",
            "XDG_CURRENT_DESKTOP": "XFCE",
        }
        super().__init__(environ | servers.ENVIRON, root / "desktop.log")

    def stop(self) -> None:
        """End everything that runs here, services that the bus started included."""
        inside = [process for process in psutil.process_iter() if self._runs_here(process)]
        for process in inside:
            with suppress(psutil.NoSuchProcess):
                process.terminate()
        deadline = time.monotonic() + 3
        while (inside := [process for process in inside if self._runs_here(process)]) and time.monotonic() < deadline:
            time.sleep(0.02)
        for process in inside:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        for started in self.started:
            started.wait()

    def _runs_here(self, process: psutil.Process) -> bool:
        try:
            runtime = process.environ().get("XDG_RUNTIME_DIR")
        except psutil.Error:
            return False
        return process.pid != os.getpid() and runtime == self.environ["XDG_RUNTIME_DIR"]

    @contextmanager
    def connection(self) -> Iterator[Any]:
        connection = self.connect()
        try:
            yield connection
        finally:
            connection.disconnect()


@contextmanager
def virtual_desktop(size: str = servers.SIZE) -> Iterator[VirtualDesktop]:
    with tempfile.TemporaryDirectory(prefix="adl-", ignore_cleanup_errors=True) as root:
        desktop = VirtualDesktop(Path(root))
        try:
            desktop.start(size)
            desktop.start_window_manager()
            servers.wait_for("The window manager", desktop.has_window_manager)
            yield desktop
        finally:
            desktop.stop()

"""Small applications in each toolkit, which report their own state.

A `sample` has a 10-pixel target, a text field and a popup. A `gallery` has one of each kind of control.
"""

import os
import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from agentic_desktop.conformance.stage import until
from agentic_desktop.model.errors import DesktopError

TITLE = "Sample application"
# Debian testing, with GTK 4.24, Nautilus 50 and Konsole 26.08.
ARE_NEWER = os.environ.get("LAB_SUITE") == "forky"
PDF_VIEWER = "evince" if shutil.which("evince") else "papers"
QUIET_CHROMIUM = ("--no-sandbox", "--test-type", "--no-first-run", "--disable-gpu", "--password-store=basic")
_HERE = Path(__file__).parent
_FIREFOX_PREFERENCES = {
    "browser.aboutwelcome.enabled": "false",
    "browser.shell.checkDefaultBrowser": "false",
    "browser.preonboarding.enabled": "false",
    "datareporting.policy.dataSubmissionEnabled": "false",
    "termsofuse.bypassNotification": "true",
}


class Sample:
    def __init__(self):
        self.hits, self.text, self.chose = 0, "", None

    def __getattr__(self, name):
        """What it has not reported yet."""


def _server(sample, page):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self._reply((_HERE / page).read_bytes())

        def do_POST(self):
            value = self.rfile.read(int(self.headers["Content-Length"])).decode()
            if self.path == "/hit":
                sample.hits += 1
            else:
                setattr(sample, self.path[1:], value)
            if self.path == "/pasting":
                until(lambda: not sample.holds_pastes, "leave to paste")
            self._reply(b"")

        def _reply(self, body):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    return ThreadingHTTPServer(("127.0.0.1", 0), Handler)


def _command(toolkit, platform, url, folder, kind):
    if toolkit.startswith("gtk"):
        return ["/usr/bin/python3", _HERE / f"gtk_{kind}.py", f"{toolkit[-1]}.0", TITLE, url]
    if toolkit == "tk":
        return ["/usr/bin/python3", _HERE / "tk_sample.py", TITLE, url]
    if toolkit == "tray":
        return [sys.executable, _HERE / "tray_sample.py", url]
    if toolkit.startswith("qt"):
        return [sys.executable if toolkit == "qt6" else "/usr/bin/python3", _HERE / f"qt_{kind}.py", TITLE, url]
    return browser_command(toolkit, platform, url, folder, *((520, 480) if kind == "sample" else ()))


def browser_command(browser, platform, url, folder, width=900, height=700):
    if browser == "chromium":
        return [
            "chromium",
            *QUIET_CHROMIUM,
            f"--user-data-dir={folder}",
            f"--ozone-platform={platform}",
            f"--window-size={width},{height}",
            url,
        ]
    (folder / "user.js").write_text("".join(f'user_pref("{k}", {v});' for k, v in _FIREFOX_PREFERENCES.items()))
    return ["firefox-esr", "--profile", folder, "--no-remote", "--width", str(width), "--height", str(height), url]


def _behind_proxy(environ, folder, closing):
    """As for a Flatpak, the accessibility bus then sees the proxy's process instead of the application's."""
    ask = ["dbus-send", "--print-reply=literal", "--dest=org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus.GetAddress"]
    address = subprocess.run(ask, env=environ, check=True, capture_output=True, text=True).stdout.strip()
    closing.enter_context(running([shutil.which("xdg-dbus-proxy"), address, folder / "bus"], environ))
    until((folder / "bus").exists, "the proxy")
    return {"AT_SPI_BUS_ADDRESS": f"unix:path={folder}/bus"}


@contextmanager
def running(command, environ):
    process = psutil.Popen(command, env=environ, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        yield
    finally:
        with suppress(psutil.NoSuchProcess):
            for member in (*process.children(recursive=True), process):
                with suppress(psutil.NoSuchProcess):
                    member.kill()
        process.wait()


@contextmanager
def sample(environ, toolkit, way="wayland", kind="sample"):
    """`way` is `wayland`, `x11` or `proxied`. `kind` names the file that the application is in."""
    way = way if "WAYLAND_DISPLAY" in environ else "x11"
    state, platform = Sample(), "x11" if way == "x11" else "wayland"
    environ = environ | {
        # From the last row a popup hangs out of its window, where Sway and Hyprland do not tell what is under a point.
        "SAMPLE_MENU_ROW": "0" if {"SWAYSOCK", "HYPRLAND_INSTANCE_SIGNATURE"} & set(environ) else "2",
        "GDK_BACKEND": platform,
        "QT_QPA_PLATFORM": "xcb" if way == "x11" else platform,
        "MOZ_ENABLE_WAYLAND": str(int(way != "x11")),
    }
    with ExitStack() as closing:
        folder = Path(closing.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)))
        server = closing.enter_context(_server(state, f"{kind}.html"))
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        closing.callback(server.shutdown)
        if way == "proxied":
            environ |= _behind_proxy(environ, folder, closing)
        url = f"http://127.0.0.1:{server.server_port}"
        closing.enter_context(running(_command(toolkit, platform, url, folder, kind), environ))
        yield state


@contextmanager
def ending_new_applications(agent):
    """Those that an agent or the session bus starts in the block."""
    # A window that is closing may have no process any more, and psutil takes None for this one.
    spared = {None, *(window.pid for window in agent.windows.list().windows)}
    try:
        yield
    finally:
        with suppress(DesktopError):
            for window in agent.windows.list().windows:
                if window.pid not in spared and "portal" not in window.app:
                    with suppress(psutil.NoSuchProcess):
                        psutil.Process(window.pid).kill()


def set_up_libreoffice(home, *more):
    """It skips its welcome, and takes any more settings."""
    settings = [("Setup/Product", "ooSetupLastVersion", "99.0"), ("Office.Common/Misc", "ShowTipOfTheDay", "false")]
    item = '<item oor:path="/org.openoffice.{}"><prop oor:name="{}"><value>{}</value></prop></item>'
    items = "".join(item.format(*setting) for setting in (*settings, *more))
    path = home / ".config/libreoffice/4/user/registrymodifications.xcu"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>')

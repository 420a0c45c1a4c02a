"""Signed releases on loopback, and a user who installs them.

A release is this checkout under another version. It borrows the tests' own dependencies, and has one small one.
"""

import hashlib
import json
import os
import pty
import runpy
import subprocess
import sys
import sysconfig
import tempfile
import threading
import zipfile
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from agentic_desktop.install.releases import INSTALLER
from agentic_desktop.model.product import VERSION

CHECKOUT = Path(__file__).parents[2]
SIGNING = runpy.run_path(str(CHECKOUT / "packaging/sign_release.py"))
# 1.10.0 sorts before 1.9.0 as text. In it the policy `observe` can also type.
OLD, NEW = "1.9.0", "1.10.0"
_WIDER = b"Permission.ACCESSIBILITY), ", b"Permission.ACCESSIBILITY, Permission.KEYBOARD), "


def wheel(folder, name, version, files, about=""):
    """Its line for a list of requirements."""
    path, info = folder / f"{name}-{version}-py3-none-any.whl", f"{name}-{version}.dist-info"
    files = {file.replace("INFO", info): content for file, content in files.items()} | {
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name.replace('_', '-')}\nVersion: {version}\n{about}",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    with zipfile.ZipFile(path, "w") as archive:
        for file, content in files.items():
            archive.writestr(file, content)
        archive.writestr(f"{info}/RECORD", "".join(f"{file},,\n" for file in [*files, f"{info}/RECORD"]))
    return f"{name}=={version} --hash=sha256:{hashlib.sha256(path.read_bytes()).hexdigest()}\n"


def layer_files(version, borrowed=None):
    source = CHECKOUT / "src"
    paths = (path for path in source.rglob("*") if path.is_file() and path.suffix != ".pyc")
    files = {str(path.relative_to(source)): path.read_bytes() for path in paths}
    product, policies = "agentic_desktop/model/product.py", "agentic_desktop/model/policies.py"
    files[product] = files[product].replace(VERSION.encode(), version.encode())
    if version == NEW:
        files[policies] = files[policies].replace(*_WIDER)
    return files | {
        "borrowed.pth": borrowed or sysconfig.get_path("purelib"),
        "INFO/entry_points.txt": "[console_scripts]\nw3bs-desktop = agentic_desktop.clients.cli.main:main\n",
    }


def new_key(path):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path], check=True)
    return path


class _Handler(SimpleHTTPRequestHandler):
    def copyfile(self, source, target):
        content = source.read()
        is_cut = self.server.cuts_off and self.path.endswith(self.server.cuts_off)
        target.write(content[: len(content) // 2] if is_cut else content)

    def log_message(self, *_):
        pass


class Publisher:
    def __init__(self, folder, server):
        self.site, self.index, self.server = folder / "site", folder / "index", server
        self.key = new_key(folder / "key")
        self.address = f"http://127.0.0.1:{server.server_port}"
        self.index.mkdir()
        self._dependency = wheel(self.index, "needed", "1.0", {"needed.py": ""})
        self._extra = wheel(self.index, "optional", "1.0", {"optional.py": ""})

    def publish(self, version, key=None):
        about = 'Provides-Extra: mail\nRequires-Dist: needed\nRequires-Dist: optional; extra == "mail"\n'
        layer = wheel(self.index, "agentic_desktop_layer", version, layer_files(version), about)
        with tempfile.TemporaryDirectory() as folder:
            files, (built,) = Path(folder), self.index.glob(f"agentic*-{version}-*")
            (files / built.name).write_bytes(built.read_bytes())
            (files / "requirements.txt").write_text(self._dependency + layer)
            (files / "requirements-mail.txt").write_text(self._dependency + self._extra)
            (files / INSTALLER.format(version)).write_text(f"The installer of {version}")
            SIGNING["sign"](files, version, key or self.key, self.address, self.site)


@contextmanager
def publishing(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=folder / "site")) as server:
        server.cuts_off = None
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield Publisher(folder, server)
        finally:
            server.shutdown()


class User:
    """With a home and a layer of their own, no desktop, and no index but the publisher's."""

    def __init__(self, folder):
        self.home, self.tools = folder / "a home", folder / "tools"
        self.home.mkdir()
        self.tools.mkdir()
        (self.tools / "python3").symlink_to(Path(sys.executable).resolve())
        (self.tools / "uv").symlink_to(Path(SIGNING["UV"]).absolute())
        self.program = self.home / ".local/bin/w3bs-desktop"
        self.environ = {
            "HOME": str(self.home),
            "PATH": f"{self.program.parent}:{self.tools}:/usr/bin:/bin",
            "W3BS_DESKTOP_HOME": str(self.home / "layer"),
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={folder}/no-bus",
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_NO_INDEX": "1",
            "PIP_NO_COMPILE": "0",  # pip reads it as `compile`.
            "PIP_FIND_LINKS": str(folder / "index"),
            "UV_OFFLINE": "1",
        }

    def run(self, *command, **options):
        options = options or {"stdin": subprocess.DEVNULL}
        return subprocess.run(command, env=self.environ, cwd=self.home, capture_output=True, text=True, **options)

    def install(self, script, *options):
        """As `curl | sh` does."""
        return self.run("sh", "-s", "--", *options, input=script)

    def reply(self, *words):
        done = self.run(self.program, *words, "--json")
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    def version(self):
        return self.reply("--version")["data"]["version"]

    def at_terminal(self, *words, answers, typed_ahead=""):
        """Each answer is typed once its question has appeared. Returns the exit status and all that was shown."""
        ours, theirs = pty.openpty()
        os.write(ours, typed_ahead.encode())
        streams = {"stdin": theirs, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        shown, waiting = b"", list(answers)
        with subprocess.Popen([self.program, *words], env=self.environ, **streams) as process:
            while more := os.read(process.stdout.fileno(), 4096):
                shown += more
                if shown.endswith(b"[y/N] "):
                    os.write(ours, f"{waiting.pop(0) if waiting else 'n'}\n".encode())
        os.close(ours)
        os.close(theirs)
        assert not waiting, shown.decode()
        return process.returncode, shown.decode()

    def files(self):
        paths = (path for path in self.home.rglob("*") if path.is_symlink() or path.is_file())
        return {str(path.relative_to(self.home)): path.is_symlink() or path.read_bytes() for path in paths}

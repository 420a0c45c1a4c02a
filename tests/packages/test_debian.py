"""The .deb and W3BS's archive, in Debian roots that begin with nothing but apt."""

import json
import shutil
from pathlib import Path

import pytest

from agentic_desktop.model.product import COMMAND, DISTRIBUTION, VERSION

pytestmark = pytest.mark.timeout(900)
PREFIX = f"/opt/{DISTRIBUTION}"
AS_USER = ("setpriv", "--reuid=1000", "--regid=1000", "--clear-groups", "env", "HOME=/home/user")
C_LIBRARY = "libw3bs_desktop.so", "libw3bs_desktop.so.1", f"pkgconfig/{COMMAND}.pc"
_BOOKKEEPING = ("var/lib/dpkg", "var/lib/apt", "var/log", "var/cache", "home", "root")


class Root:
    def __init__(self, path, run, deb):
        self.path, self._run, self._deb = path, run, deb

    def run(self, *command, network=False, check=True):
        sandbox = ["bwrap", "--bind", self.path, "/", "--dev", "/dev", "--proc", "/proc", "--unshare-pid"]
        sandbox += ["--perms", "1777", "--tmpfs", "/tmp", "--cap-add", "ALL", "--die-with-parent", "--clearenv"]
        sandbox += ["--ro-bind", self._deb, "/tmp/layer.deb", "--ro-bind", Path(__file__).parent, "/tmp/tests"]
        sandbox += ["--ro-bind", "/etc/hosts", "/etc/hosts"] if network else ["--unshare-net"]
        variables = ("PATH=/home/user/.local/bin:/usr/bin:/usr/sbin", "DEBIAN_FRONTEND=noninteractive", "HOME=/root")
        return self._run(*sandbox, "/usr/bin/env", *variables, *command, check=check)

    def apt(self, *arguments):
        self.run(
            "apt-get",
            "-qq",
            "--no-install-recommends",
            "-o",
            "Dpkg::Options::=--force-unsafe-io",
            *arguments,
            network=True,
        )

    def files(self):
        names = self.run("find", "/", "-xdev", "-printf", r"%P\n").stdout.splitlines()
        return {name for name in names if not name.startswith(_BOOKKEEPING)}

    def first_run(self, compiler_options):
        self.apt("install", "xvfb", "xauth", "dbus-daemon", "gcc", "libc6-dev", "pkgconf")
        self.run(*AS_USER, "sh", "-c", f"gcc -Wall -Werror -o ~/status /tmp/tests/status.c {compiler_options}")
        self.run(*AS_USER, "xvfb-run", "dbus-run-session", "sh", "/tmp/tests/first_run.sh")
        home = self.path / "home/user"
        replies = {path.stem: json.loads(path.read_text()) for path in home.glob("*.json")}
        assert replies["before"]["error"]["code"] == "unavailable"
        assert replies["status"]["data"]["state"] == "disabled", replies
        assert replies["from_c"]["data"]["pid"] == replies["status"]["data"]["pid"], replies
        assert replies["doctor"]["data"]["healthy"], replies
        assert (home / "drawing.txt").read_text(), "The control should have loaded Qt's X11 plug-in."


@pytest.fixture(scope="module", params=["bookworm", "trixie"])
def debian(request, tmp_path_factory, run, built):
    """With what the package says that it needs, and no more."""
    root = Root(tmp_path_factory.mktemp(request.param) / "root", run, built("*.deb"))
    run("mmdebstrap", "--quiet", "--mode=root", "--variant=apt", "--skip=cleanup/apt", request.param, root.path)
    root.apt("satisfy", run("dpkg-deb", "--field", built("*.deb"), "Depends").stdout.strip())
    root.run("sh", "-c", "echo user:x:1000:1000::/home/user:/bin/sh >>/etc/passwd")
    yield root
    shutil.rmtree(root.path)


@pytest.fixture
def root(debian):
    debian.run("sh", "-c", "rm -rf /home/user && install -d -o user /home/user")
    yield debian
    debian.run("dpkg", "--purge", "--force-hold", DISTRIBUTION)


def test_it_starts_disabled_and_leaves_nothing(root):
    before = root.files()
    root.run("dpkg", "--force-unsafe-io", "--install", "/tmp/layer.deb")
    added = root.files() - before
    elsewhere = {name for name in added if not name.startswith((PREFIX[1:], "usr/share/"))}
    assert {name for name in elsewhere if not (root.path / name).is_dir()} == {
        f"usr/bin/{COMMAND}",
        "usr/include/w3bs_desktop.h",
        *(f"usr/lib/x86_64-linux-gnu/{name}" for name in C_LIBRARY),
    }
    assert "libw3bs_desktop.so.1" in root.run("ldconfig", "--print-cache").stdout
    assert VERSION in root.run(*AS_USER, COMMAND, "--version").stdout
    modules = (
        "PySide6.QtWidgets, PIL.Image, mcp, dbus_fast, xcffib, playwright.async_api, inscriptis, keyring, icalendar"
        ", docx, pypdf, uvicorn"
    )
    root.run(f"{PREFIX}/bin/python3", "-c", f"import {modules}")
    plugins = f"{PREFIX}/lib/packages/PySide6/Qt/plugins"
    linked = root.run("sh", "-c", f"ldd {plugins}/platforms/* {plugins}/wayland-*/*").stdout
    assert {line for line in linked.splitlines() if "not found" in line} == set()
    completed = root.run("bash", "-c", f". /usr/share/bash-completion/completions/{COMMAND}; complete -p {COMMAND}")
    assert COMMAND in completed.stdout

    # Only now with a display server, whose libraries would hide one that is undeclared.
    root.first_run(f"$(pkg-config --cflags --libs {COMMAND})")
    root.run(COMMAND, "update", "--pin", "--yes")
    assert root.run("apt-mark", "showhold").stdout.split() == [DISTRIBUTION]
    root.run(COMMAND, "uninstall", "--yes")
    assert [name for name in root.files() if DISTRIBUTION in name or "w3bs" in name] == []


def test_what_it_recommends_is_enough_for_an_own_desktop(root, run, built):
    recommended = run("dpkg-deb", "--field", built("*.deb"), "Recommends").stdout.strip().split(", ")
    root.apt("install", *set(recommended) - {"libei1"})  # Debian 12 lacks it, and apt would pass over it.
    root.run("dpkg", "--force-unsafe-io", "--install", "/tmp/layer.deb")
    lacking = "import mfusepy, agentic_desktop.platforms.linux.install.packages as p; print(p.missing(p.OWN_DESKTOP))"
    assert root.run(*AS_USER, f"{PREFIX}/bin/python3", "-c", lacking).stdout == "[]\n"


def test_it_leaves_another_program_of_its_name(root):
    other = root.path / "usr/bin" / COMMAND
    other.write_text("another")
    refused = root.run("dpkg", "--install", "/tmp/layer.deb", check=False)
    kept = other.read_text()
    other.unlink()
    assert refused.returncode
    assert "is another program" in refused.stderr
    assert kept == "another"


def test_the_archive_for_w3bs_starts_disabled_through_its_links(root, run, built):
    home = root.path / "home/user"
    for folder in ("packages/1", ".local/bin"):
        (home / folder).mkdir(parents=True)
    run("tar", "-xf", built("*-linux-gnu.tar.gz"), "-C", home / "packages/1")
    (home / "packages/current").symlink_to("1")
    (home / ".local/bin" / COMMAND).symlink_to(f"/home/user/packages/current/bin/{COMMAND}")
    root.run("chown", "-R", "user", "/home/user")
    current = "/home/user/packages/current"
    root.first_run(f"-I{current}/include -L{current}/lib -Wl,-rpath,{current}/lib -lw3bs_desktop")
    root.apt("install", "ca-certificates")
    trusted = "import sqlite3, ssl; print(len(ssl.create_default_context().get_ca_certs()))"
    assert int(root.run(*AS_USER, f"{current}/bin/python3", "-c", trusted).stdout) > 50

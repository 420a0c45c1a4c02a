"""What is in the packages that cannot be installed here."""

import os
import re
import shutil
import tarfile
from pathlib import PurePosixPath

import pytest

from agentic_desktop.model.product import COMMAND, DISTRIBUTION, VERSION
from agentic_desktop.platforms.linux.install.packages import OWN_DESKTOP

pytestmark = pytest.mark.timeout(600)
PREFIX = f"opt/{DISTRIBUTION}"
EXPECTED = {
    f"usr/bin/{COMMAND}",
    f"usr/share/bash-completion/completions/{COMMAND}",
    f"usr/share/zsh/site-functions/_{COMMAND}",
    f"usr/share/fish/vendor_completions.d/{COMMAND}.fish",
    "usr/include/w3bs_desktop.h",
    f"{PREFIX}/installed-by",
    f"{PREFIX}/licences/LGPL-3.0.txt",
}
C_LIBRARY = "libw3bs_desktop.so", "libw3bs_desktop.so.1", f"pkgconfig/{COMMAND}.pc"
MACHINES = {
    "x86_64-unknown-linux-gnu": b"\x7fELF",
    "aarch64-apple-darwin": b"\xcf\xfa\xed\xfe\x0c\0\0\x01",
    "x86_64-apple-darwin": b"\xcf\xfa\xed\xfe\x07\0\0\x01",
}
# Qt's modules that are under the GPL alone, and GNU Readline.
GPL = re.compile(
    r"(?i)PySide6/(?!support/).*(lottie|timeline|compositor|virtualkeyboard|qml|designer)|readline.*\.(so|dylib)"
)


def test_the_rpm(run, built):
    def query(*options):
        return run("rpm", "--query", "--package", *options, built("*.rpm")).stdout

    assert query("--queryformat", "%{NAME} %{VERSION} %{ARCH}") == f"{DISTRIBUTION} {VERSION} x86_64"
    files = {name[1:] for name in query("--list").splitlines()}
    expected = EXPECTED | {f"usr/lib64/{name}" for name in C_LIBRARY}
    assert {name for name in files if not name.startswith(PREFIX)} < expected <= files
    assert {package.fedora for package in OWN_DESKTOP} <= set(query("--recommends").splitlines())
    assert {"xcb-util-cursor", "(python3 >= 3.11 with python3 < 3.15)"} <= set(query("--requires").splitlines())
    assert ".so" not in query("--provides")
    assert "is another program" in query("--scripts")
    assert "digests OK" in run("rpm", "--checksig", built("*.rpm")).stdout


def test_makepkg_builds_the_pkgbuild(run, built, tmp_path):
    for pattern in ("PKGBUILD", "*.install", "*-arch-*.tar.gz"):
        shutil.copy(built(pattern), tmp_path)
    # makepkg refuses root, and asks pacman only which packages the builder has.
    as_user = ("bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--bind", tmp_path, "/tmp", "--chdir", "/tmp")
    as_user += ("--unshare-user", "--uid", "1000", "--unshare-net")
    run(*as_user, "makepkg", "--nodeps", env=os.environ | {"PKGEXT": ".pkg.tar", "PACMAN": "true"})
    with tarfile.open(next(tmp_path.glob("*.pkg.tar"))) as package:
        assert EXPECTED | {".INSTALL", *(f"usr/lib/{name}" for name in C_LIBRARY)} <= set(package.getnames())
        described = package.extractfile(".PKGINFO").read().decode().splitlines()
        assert {f"optdepend = {each.arch}" for each in OWN_DESKTOP} <= set(described)
        assert package.extractfile(f"{PREFIX}/installed-by").read() == b"pacman\n"
    shutil.rmtree(tmp_path)


@pytest.mark.parametrize("target", MACHINES)
def test_an_archive_keeps_to_the_rules_of_w3bs(built, target):
    with tarfile.open(built(f"*-{target}.tar.gz")) as archive:
        members = {str(PurePosixPath(member.name)): member for member in archive}
        for name in ("bin/python3", f"lib/libw3bs_desktop.{'so' if 'linux' in target else 'dylib'}"):
            assert archive.extractfile(members[name]).read(8).startswith(MACHINES[target])
    assert "include/w3bs_desktop.h" in members
    assert len(members) < 20_000
    assert members[f"bin/{COMMAND}"].mode == 0o755
    for name, member in members.items():
        assert member.isfile() or member.isdir() or member.issym()
        if member.issym():
            assert os.path.normpath(PurePosixPath(name).parent / member.linkname) in members
    assert [name for name in members if GPL.search(name)] == []
    assert any(re.search(r"plugins/platforms/libq(xcb|cocoa)", name) for name in members)
    for name in filter(re.compile(r".*/site-packages/[^/]+\.dist-info").fullmatch, members):
        version = name.removesuffix(".dist-info").rpartition("-")[2]
        assert any(re.fullmatch(rf"licences/.*-{re.escape(version)}/METADATA", each) for each in members)


@pytest.mark.parametrize("processor", ["arm64", "x86_64"])
def test_a_mac_kit_has_what_its_recipe_uses(built, processor):
    with tarfile.open(built(f"*-macos-{processor}-kit.tar.gz")) as kit:
        names = {name.removeprefix("./") for name in kit.getnames()}
    assert {
        "make-app",
        "applet.applescript",
        "entitlements.plist",
        "python/bin/python3",
        "python/include/w3bs_desktop.h",
        "python/lib/libw3bs_desktop.1.dylib",
        f"python/bin/{COMMAND}",
    } <= names
    assert any(name.endswith("agentic_desktop/install/macos/errand.py") for name in names)

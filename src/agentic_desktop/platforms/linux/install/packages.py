"""The system packages that the layer, its demo and its tests need.

`python -m agentic_desktop.platforms.linux.install.packages demo` installs the missing ones on Debian and Ubuntu, and
names them elsewhere.
"""

import ctypes.util
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple


class Package(NamedTuple):
    # A library's name, a program's, or a path under /usr that one of its files matches.
    provides: str
    debian: str
    fedora: str
    arch: str

    @property
    def present(self) -> bool:
        if "/" in self.provides:
            return any(Path("/usr").glob(self.provides))
        if self.provides.endswith(".so"):  # In any version.
            return ctypes.util.find_library(self.provides.removeprefix("lib").removesuffix(".so")) is not None
        if ".so." not in self.provides:
            return shutil.which(self.provides) is not None
        try:
            ctypes.CDLL(self.provides)
        except OSError:
            return False
        return True


LAYER = (
    Package("libxcb.so.1", "libxcb1", "libxcb", "libxcb"),
    Package("libxcb-randr.so.0", "libxcb-randr0", "libxcb", "libxcb"),
    Package("libxcb-render.so.0", "libxcb-render0", "libxcb", "libxcb"),
    Package("libxcb-shape.so.0", "libxcb-shape0", "libxcb", "libxcb"),
    Package("libxcb-shm.so.0", "libxcb-shm0", "libxcb", "libxcb"),
    Package("libxcb-sync.so.1", "libxcb-sync1", "libxcb", "libxcb"),
    Package("libxcb-xfixes.so.0", "libxcb-xfixes0", "libxcb", "libxcb"),
    Package("libxcb-cursor.so.0", "libxcb-cursor0", "xcb-util-cursor", "xcb-util-cursor"),
    Package("libxcb-icccm.so.4", "libxcb-icccm4", "xcb-util-wm", "xcb-util-wm"),
    Package("libxcb-keysyms.so.1", "libxcb-keysyms1", "xcb-util-keysyms", "xcb-util-keysyms"),
    Package("libX11-xcb.so.1", "libx11-xcb1", "libX11-xcb", "libx11"),
    Package("libxkbcommon-x11.so.0", "libxkbcommon-x11-0", "libxkbcommon-x11", "libxkbcommon-x11"),
    Package("libEGL.so.1", "libegl1", "libglvnd-egl", "libglvnd"),
    Package("libGL.so.1", "libgl1", "libglvnd-glx", "libglvnd"),
    Package("libglib-2.0.so.0", "libglib2.0-0", "glib2", "glib2"),
    Package("libfontconfig.so.1", "libfontconfig1", "fontconfig", "fontconfig"),
    Package("libdbus-1.so.3", "libdbus-1-3", "dbus-libs", "dbus"),
    Package("share/dbus-1/services/org.a11y.Bus.service", "at-spi2-core", "at-spi2-core", "at-spi2-core"),
)
WAYLAND = (
    Package("libwayland-client.so.0", "libwayland-client0", "libwayland-client", "wayland"),
    Package("libwayland-cursor.so.0", "libwayland-cursor0", "libwayland-cursor", "wayland"),
)
# For GNOME and Plasma, which give input and screenshots through the portal.
PORTAL = (
    Package("libei.so.1", "libei1", "libei", "libei"),
    Package("libpipewire-0.3.so.0", "libpipewire-0.3-0", "pipewire-libs", "libpipewire"),
    Package("share/dbus-1/services/org.freedesktop.portal.Desktop.service", *["xdg-desktop-portal"] * 3),
)
_SERVERS = (
    Package("Xvfb", "xvfb", "xorg-x11-server-Xvfb", "xorg-server-xvfb"),
    Package("dbus-daemon", "dbus", "dbus-daemon", "dbus"),
    Package("xfwm4", "xfwm4", "xfwm4", "xfwm4"),
)
_BUBBLEWRAP = Package("bwrap", *["bubblewrap"] * 3)
_FUSE = Package("libfuse3.so", "fuse3", "fuse3-libs", "fuse3")
# Outside a known desktop, xdg-open needs `file`, or it opens everything in a browser.
OWN_DESKTOP = (*_SERVERS, _BUBBLEWRAP, Package(*["file"] * 4), _FUSE)
DEMO = (
    *_SERVERS,
    Package("mousepad", "mousepad", "mousepad", "mousepad"),
    Package("share/fonts/**/DejaVuSans.ttf", "fonts-dejavu-core", "dejavu-sans-fonts", "ttf-dejavu"),
)
# So that the demo's screenshot shows all that was typed. It runs without them.
FONTS = (
    Package(
        "share/fonts/**/*ColorEmoji*", "fonts-noto-color-emoji", "google-noto-color-emoji-fonts", "noto-fonts-emoji"
    ),
    Package("share/fonts/**/wqy-microhei.ttc", "fonts-wqy-microhei", "wqy-microhei-fonts", "wqy-microhei"),
)
_NPM = Package("npm", "npm", "nodejs-npm", "npm")
TESTS = (
    _NPM,
    _FUSE,
    Package("cc", "build-essential", "gcc", "gcc"),
    *(Package(*[name] * 4) for name in ("git", "curl", "zsh", "fish")),
    Package("ssh-keygen", "openssh-client", "openssh", "openssh"),
    Package("lib/python3*/ensurepip", "python3-venv", "python3", "python"),
)
DIST = (
    *(Package(*[name] * 4) for name in ("pigz", "zstd", "fakeroot", "osslsigncode")),
    Package("dpkg-deb", *["dpkg"] * 3),
    Package("rpmbuild", "rpm", "rpm-build", "rpm-tools"),
    Package("makensis", "nsis", "mingw32-nsis", "nsis"),
    Package("makepkg", "makepkg", "pacman", "pacman"),
    Package("bsdtar", "libarchive-tools", "bsdtar", "libarchive"),
)
LAB = (
    _BUBBLEWRAP,
    Package("mmdebstrap", *["mmdebstrap"] * 3),
    _NPM,
    Package(
        "share/keyrings/debian-archive-keyring.*", "debian-archive-keyring", "debian-keyring", "debian-archive-keyring"
    ),
)
PURPOSES = {
    "layer": LAYER,
    "demo": LAYER + DEMO + FONTS,
    "test": LAYER + DEMO + FONTS + TESTS,
    "lab": LAB,
    "dist": DIST,
}


def missing(packages: Iterable[Package]) -> list[Package]:
    return [package for package in packages if not package.present]


def install_command(packages: list[Package]) -> list[str] | None:
    commands = {
        "apt-get": ("sudo apt-get install", [package.debian for package in packages]),
        "dnf": ("sudo dnf install", [package.fedora for package in packages]),
        "pacman": ("sudo pacman -S", [package.arch for package in packages]),
    }
    for tool, (command, names) in commands.items():
        if shutil.which(tool):
            return [*command.split(), *dict.fromkeys(names)]
    return None


def how_to_install(packages: list[Package]) -> str:
    if command := install_command(packages):
        return f"Run `{' '.join(command)}`."
    return f"Install your system's equivalents of Debian's {', '.join(package.debian for package in packages)}."


def main(purpose: str) -> int:
    needed = missing(PURPOSES[purpose])
    if not needed:
        return 0
    if not shutil.which("apt-get"):
        print(f"Some system packages are missing. {how_to_install(needed)}", file=sys.stderr)
        return 0 if set(needed) <= set(FONTS) else 1
    names = [package.debian for package in needed]
    print(f"Installing {', '.join(names)}.", flush=True)
    apt = [*([] if os.geteuid() == 0 else ["sudo"]), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    subprocess.call([*apt, "update"])
    return subprocess.call([*apt, "install", "--yes", "--no-install-recommends", *names])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))

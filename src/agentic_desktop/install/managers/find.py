"""Finding the manager that installed the layer."""

from pathlib import Path

from agentic_desktop.install.managers.base import Manager
from agentic_desktop.install.managers.installers import Script, WindowsInstaller
from agentic_desktop.install.managers.python_tools import Pipx, UvTool
from agentic_desktop.install.managers.system_packages import Apt, Dnf, Pacman, W3bs
from agentic_desktop.model.installation import PREFIX, installed_by, is_tool_of, origin
from agentic_desktop.model.product import COMMAND, DISTRIBUTION, TITLE

# By the word that a package puts in the file `installed-by`.
_MARKED = {
    "script": Script("install.sh"),
    "apt": Apt("apt"),
    "dnf": Dnf("dnf"),
    "pacman": Pacman(
        "pacman", "Build the version with `makepkg -si`, or use `pacman -U`. `IgnorePkg` in pacman.conf pins it."
    ),
    "w3bs": W3bs("w3bs"),
    "windows-installer": WindowsInstaller("its Windows installer", "Run the installer of the version that you want."),
    "macos-app": Manager(
        "its macOS application",
        f"Run `{COMMAND} quit`, then replace the application with the version that you want.",
        f"Move {TITLE} from Applications to the Trash.",
    ),
}


def find_manager() -> Manager:
    if manager := _MARKED.get(installed_by()):
        return manager
    source = origin()
    if not Path(__file__).resolve().is_relative_to(PREFIX.resolve()) and source.get("dir_info", {}).get("editable"):
        return Manager("a source checkout", f"Run `{COMMAND} quit`, then use git.", "Delete the checkout.")
    for name, kind in (("uv tool", UvTool), ("pipx", Pipx)):
        if is_tool_of(kind.RECEIPT):
            title = f"{name} with a path or a URL" if source else name
            return kind(title, f"Give the path or URL of that version to `{name} install`.")
    installing = f"Run `{COMMAND} quit`, then install it as you did before."
    return Manager(f"the Python environment {PREFIX}", installing, f"Uninstall {DISTRIBUTION} from {PREFIX}.")

"""Our own installers, which take signed releases from the publisher."""

import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from agentic_desktop.install.managers.base import Manager
from agentic_desktop.install.managers.replacing import undoable, unlocking
from agentic_desktop.install.plan import command
from agentic_desktop.install.releases import INSTALLER, PUBLISHER_FILE, Publisher
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.installation import PREFIX
from agentic_desktop.model.product import COMMAND, TITLE, VERSION
from agentic_desktop.platforms.steps import Step, removals


class _PinnedByFile(Manager):
    _PIN = PREFIX / "pinned"

    def is_pinned(self) -> bool:
        return self._PIN.exists()

    def pin(self) -> Step:
        return Step(f"Pin it with {self._PIN}", self._PIN.touch)

    def unpin(self) -> Step:
        return Step(f"Unpin it by removing {self._PIN}", lambda: self._PIN.unlink(missing_ok=True))


class Script(_PinnedByFile):
    """The installed release's own copy of install.sh checks the next release."""

    def change_version(self, version: str | None) -> list[Step]:
        return [command("sh", PREFIX / "install.sh", *(["--version", version] if version else []))]

    def remove(self) -> list[Step]:
        link = PREFIX.parents[1] / "bin" / COMMAND
        return removals(link, PREFIX) if link.resolve().is_relative_to(PREFIX.resolve()) else removals(PREFIX)


class WindowsInstaller(_PinnedByFile):
    def change_version(self, version: str | None) -> list[Step]:
        if not (PREFIX / PUBLISHER_FILE).exists():
            message = "This build has no publisher's key, so it cannot check a release."
            raise DesktopError(Code.UNSUPPORTED, message, self._to_change)
        publisher = Publisher.parse((PREFIX / PUBLISHER_FILE).read_bytes())
        what = f"Fetch the installer of {version or 'the latest version'} from {publisher.address}, check it and run it"
        return [Step(what, partial(self._install, publisher, version))]

    def remove(self) -> list[Step]:
        return [*unlocking(self), Step("Run the uninstaller", _uninstall)]

    def _install(self, publisher: Publisher, version: str | None) -> None:
        release = publisher.release(version, installed=VERSION)
        if release.version != VERSION:
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
                installer = publisher.fetch(release, INSTALLER.format(release.version), Path(folder))
                undoable(Step("Run the installer", partial(_run_silently, installer, "/D=")), self).run()


def _uninstall() -> None:
    """Told its folder, a copy of the uninstaller does the work itself and can be waited for."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        _run_silently(Path(shutil.copy(PREFIX / "uninstall.exe", folder)), "_?=")
    if any(path.is_file() for path in PREFIX.rglob("*")):
        message = f"{TITLE} is uninstalled, but some of its files are in use."
        raise DesktopError(Code.FAILED, message, f"Delete {PREFIX} later.", "partial")


def _run_silently(program: Path, folder_option: str) -> None:
    """NSIS wants the folder last and without quotes, whatever spaces it has."""
    if status := subprocess.call(f'"{program}" /S {folder_option}{PREFIX}'):
        hint = "Close the agents that are connected to the layer, and try again."
        raise DesktopError(Code.FAILED, f"{program.name} failed with status {status}.", hint)

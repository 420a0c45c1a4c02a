"""The managers of Python programs: uv and pipx."""

import json
import shlex
from typing import Any

import tomlkit

from agentic_desktop.install.managers.base import Manager
from agentic_desktop.install.managers.replacing import undoable, unlocking
from agentic_desktop.install.plan import command
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.installation import PIPX_RECEIPT, UV_RECEIPT, origin
from agentic_desktop.model.product import DISTRIBUTION
from agentic_desktop.platforms.steps import Step
from agentic_desktop.system import FACTS


class UvTool(Manager):
    """A pin is `==VERSION` in uv's receipt. Setting it by `uv tool install` would lose the index and the extras."""

    RECEIPT = UV_RECEIPT

    def is_pinned(self) -> bool:
        return str(self._requirement()[1].get("specifier", "")).startswith("==")

    def change_version(self, version: str | None) -> list[Step]:
        if version and origin():
            return super().change_version(version)
        reinstall = ["--reinstall-package", DISTRIBUTION] if origin() else []
        upgrade = command("uv", "tool", "upgrade", *reinstall, DISTRIBUTION + (f"=={version}" if version else ""))
        # On Windows any program that has one of the files open stops uv half way.
        return [undoable(upgrade, self) if FACTS.locks_running_programs else upgrade]

    def pin(self) -> Step:
        if origin():
            return super().pin()
        return Step(f"Pin it in {self.RECEIPT}", lambda: self._specify(f"=={self.installed_version()}"))

    def unpin(self) -> Step:
        return Step(f"Unpin it in {self.RECEIPT}", lambda: self._specify(None))

    def remove(self) -> list[Step]:
        return [*unlocking(self), command("uv", "tool", "uninstall", DISTRIBUTION)]

    def _requirement(self) -> tuple[tomlkit.TOMLDocument, Any]:
        receipt: Any = tomlkit.parse(self.RECEIPT.read_text(encoding="utf-8"))
        return receipt, receipt["tool"]["requirements"][0]

    def _specify(self, specifier: str | None) -> None:
        receipt, requirement = self._requirement()
        requirement.pop("specifier", None)
        if specifier:
            requirement["specifier"] = specifier
        self.RECEIPT.write_text(tomlkit.dumps(receipt), encoding="utf-8")


class Pipx(Manager):
    RECEIPT = PIPX_RECEIPT
    moves_launcher = True  # And it would refuse to replace a copy that we made.

    def is_pinned(self) -> bool:
        return bool(self._package().get("pinned"))

    def change_version(self, version: str | None) -> list[Step]:
        package = self._package()
        options = [f"--pip-args={shlex.join(package['pip_args'])}"] if package["pip_args"] else []
        if not version:
            return [undoable(command("pipx", "upgrade", *options, DISTRIBUTION), self)]
        if origin():
            return super().change_version(version)
        name, bracket, _ = package["package_or_url"].partition("]")
        wanted = f"{name + bracket if bracket else DISTRIBUTION}=={version}"
        return [undoable(command("pipx", "install", "--force", *options, wanted), self)]

    def pin(self) -> Step:
        if "pinned" not in self._package():
            hint = "To pin it, install it again with a later pipx."
            raise DesktopError(Code.UNSUPPORTED, "A pipx before 1.6 installed the layer.", hint)
        return command("pipx", "pin", DISTRIBUTION)

    def unpin(self) -> Step:
        self.pin()  # It raises if this pipx cannot pin.
        return command("pipx", "unpin", DISTRIBUTION)

    def remove(self) -> list[Step]:
        return [*unlocking(self), command("pipx", "uninstall", DISTRIBUTION)]

    def _package(self) -> Any:
        return json.loads(self.RECEIPT.read_bytes())["main_package"]

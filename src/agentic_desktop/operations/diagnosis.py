"""`capabilities` and `doctor`. Both probe with a short-lived worker that reads no content."""

from msgspec import Struct

from agentic_desktop.model.desktop import Capability
from agentic_desktop.model.product import COMMAND, VERSION
from agentic_desktop.model.status import Status
from agentic_desktop.model.text import table
from agentic_desktop.operations.declaration import Arguments
from agentic_desktop.operations.layer import Layer
from agentic_desktop.sdk.parts import CONSENTED_PARTS, OPTIONAL_PARTS
from agentic_desktop.sdk.proxy import PARTS

_CONTROL_KINDS = {
    "tray": "A tray item.",
    "panel": "A menu in the panel.",
    "window": "A small window, since this desktop has no tray that shows menus.",
}


def _rows(capabilities: list[Capability]) -> str:
    return table(("part", "status", "reason"), ((c.name, c.status, c.reason) for c in capabilities), "")


class Capabilities(Struct):
    backend: str
    capabilities: list[Capability]

    def __str__(self) -> str:
        return f"Backend: {self.backend}\n{_rows(self.capabilities)}"


class ReadCapabilities(Arguments, kw_only=True):
    """Say what works on this desktop, and why the rest does not."""

    TAKES_TOKEN = True

    async def run(self, layer: Layer) -> Capabilities:
        return Capabilities(*await layer.probe_for_caller())


class Diagnosis(Struct):
    version: str
    backend: str
    # Whether nothing stands in the way but, perhaps, the consent that the desktop asks for at Enable.
    healthy: bool
    checks: list[Capability]

    @property
    def needs_repair(self) -> bool:
        """Whether anything is wrong, apart from the layer not running."""
        return any(_is_blocking(check) for check in self.checks if check.name != "broker")

    def __str__(self) -> str:
        ready = "Ready." if self.healthy else "Ready to start."
        verdict = "Not ready: see the reasons above." if self.needs_repair else ready
        return f"Version {self.version}, backend {self.backend}\n{_rows(self.checks)}\n{verdict}"


class Doctor(Arguments, kw_only=True):
    """Check the layer and the desktop, and say how to fix what is missing."""

    async def run(self, layer: Layer) -> Diagnosis:
        backend, capabilities = await layer.probe()
        capabilities += (  # The workers report on the approved ones.
            Capability(f"adapter:{adapter.name}", "permission_required", adapter.reason or "")
            for adapter in await layer.adapters.all()
            if adapter.standing == "unapproved"
        )
        installed = await layer.check_store(), await layer.check_libraries()
        return diagnose(backend, [*_own_checks(layer.status()), *installed, *capabilities])


def diagnose(backend: str, checks: list[Capability]) -> Diagnosis:
    return Diagnosis(VERSION, backend, not any(map(_is_blocking, checks)), checks)


def _is_blocking(check: Capability) -> bool:
    is_ungranted = check.status == "permission_required" and check.name in PARTS and check.name not in CONSENTED_PARTS
    return (is_ungranted or check.status == "unsupported") and check.name not in OPTIONAL_PARTS


def _own_checks(status: Status) -> list[Capability]:
    broker = Capability("broker", "available", f"Running as process {status.pid}, {status.state}.")
    if status.control is None:
        return [broker, Capability("control", "unsupported", status.cause or "The control is not showing.")]
    if status.emergency_shortcut:
        shortcut = Capability("emergency_shortcut", "available", status.emergency_shortcut)
    else:
        reason = f"This desktop gives no global shortcut. Bind a key to `{COMMAND} stop --all`."
        shortcut = Capability("emergency_shortcut", "unsupported", reason)
    return [broker, Capability("control", "available", _CONTROL_KINDS[status.control]), shortcut]

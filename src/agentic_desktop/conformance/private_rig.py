"""A ready-made rig for a third-party adapter: the demo's private X11 desktop, with a broker of its own.

That broker's prompts are all allowed. It has no address of the user's desktop, and its approvals end with it.
"""

from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager

from agentic_desktop.broker.processes import children
from agentic_desktop.clients.python import Desktop
from agentic_desktop.conformance.certify.rig import CertifyRig, NoUser
from agentic_desktop.conformance.rig import Lack, Need, Rig
from agentic_desktop.demo.own_broker import broker_in_thread, consenting_control
from agentic_desktop.demo.virtual_desktop import virtual_desktop
from agentic_desktop.model.locations import Locations
from agentic_desktop.model.product import WORKER_MODULE


@contextmanager
def private_rig(adapter: str, lacks: Collection[Lack] = ()) -> Iterator[Rig]:
    """A rig with the adapter approved. It fails unless that provides parts, or the built-in ones would pass for it."""
    with virtual_desktop() as virtual:
        control, worker = children.coroutine(consenting_control), children.process(WORKER_MODULE, virtual.environ)
        with broker_in_thread(Locations.of(virtual.environ), control, worker):
            with Desktop(environ=virtual.environ) as desktop:
                desktop.adapters.approve(adapter)
                report = [line for line in desktop.capabilities().capabilities if line.name == f"adapter:{adapter}"]
            assert {line.status for line in report} == {"available"}, report
            rig = _PrivateRig(virtual.environ, lacks)
            with closing(rig.fixture):
                yield rig


class _PrivateRig(CertifyRig):
    unmet_needs: Collection[Need] = ("human", "restart", "displays", "keyboard_layout")

    def __init__(self, environ: Mapping[str, str], lacks: Collection[Lack]):
        super().__init__("x11", {}, environ)
        self.lacks = lacks
        self.human = _ConsentingUser()

    def start_layer(self) -> None:
        """Do nothing: the broker runs for as long as the rig."""


class _ConsentingUser(NoUser):
    def answer(self, allow: bool) -> None:
        assert allow, "The control has allowed it already."

from msgspec import Struct

from agentic_desktop.model.locations import agent_name
from agentic_desktop.model.status import OwnDesktopStatus
from agentic_desktop.model.text import table
from agentic_desktop.operations.agents import Name
from agentic_desktop.operations.declaration import Arguments, Asking, Effect, Group, Operation
from agentic_desktop.operations.layer import Layer


class DesktopList(Struct):
    desktops: tuple[OwnDesktopStatus, ...]

    def __str__(self) -> str:
        rows = ((each.agent, each.standing, each.home) for each in self.desktops)
        return table(("agent", "state", "home"), rows, "None. An agent with the policy `own-desktop` gets one.")


class ListDesktops(Arguments, kw_only=True):
    """List the agents' own desktops. `show desktops` opens their live view."""

    async def run(self, layer: Layer) -> DesktopList:
        return DesktopList(await layer.own_desktops.all())


class CloseDesktop(Asking):
    """Ask the user to close an agent's own desktop. Unsaved work is lost, and its home stays."""

    PHRASE = "Close the desktop of"

    name: Name

    async def run(self, layer: Layer) -> DesktopList:
        await layer.own_desktops.ask_to_close(agent_name(self.name))
        return DesktopList(await layer.own_desktops.all())


class Desktops(Group):
    """The desktops that agents have to themselves."""

    list = Operation(ListDesktops, Effect.REPORT)
    close = Operation(CloseDesktop, Effect.ASK, positional="name")

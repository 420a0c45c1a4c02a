from msgspec import Struct

from agentic_desktop.model.desktop import Window, Workspace
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.policies import Permission
from agentic_desktop.model.text import clipped, quoted, table
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import Action, Arguments, Effect, Group, Operation
from agentic_desktop.operations.observation.waiting import poll_until
from agentic_desktop.operations.results import Acted
from agentic_desktop.operations.targeting import targets

SWITCHING_TIMEOUT = 3.0


class WorkspaceInfo(Struct):
    name: str
    label: str
    current: bool
    # Without those that are on every workspace.
    windows: list[str]
    # Where each workspace is on one display only.
    display: str | None = None


def _info(workspace: Workspace, listed: list[Window]) -> WorkspaceInfo:
    windows = [window.id for window in listed if window.workspace == workspace.name]
    return WorkspaceInfo(workspace.name, clipped(workspace.label, 80), workspace.current, windows, workspace.display)


class WorkspaceList(Struct):
    workspaces: list[WorkspaceInfo]

    def __str__(self) -> str:
        rows = (
            (w.name, w.label, "current" if w.current else "", w.display, " ".join(w.windows)) for w in self.workspaces
        )
        return table(("name", "label", "state", "display", "windows"), rows, "No workspaces.")


class ListWorkspaces(Arguments, kw_only=True):
    """List the workspaces, with their windows."""

    PHRASE = "List your workspaces"

    async def run(self, context: Context) -> WorkspaceList:
        workspaces, stack = await context.gather(context.windows.workspaces(), context.windows.stack())
        return WorkspaceList([_info(workspace, targets.listed_in(context, stack)) for workspace in workspaces])


class Switched(Acted, kw_only=True):
    workspace: WorkspaceInfo

    def __str__(self) -> str:
        place = f", on the display {self.workspace.display}" if self.workspace.display else ""
        return f"The workspace is {quoted(self.workspace.name)}{place}."


class SwitchWorkspace(Action):
    """Switch to another workspace."""

    PHRASE = "Switch to another workspace"

    workspace: targets.WorkspaceName

    async def run(self, context: Context) -> Switched:
        wanted = targets.find_workspace(await context.windows.workspaces(), self.workspace)
        targets.require_no_users_menu(context, await context.windows.stack())

        async def once_current() -> Workspace | None:
            return next((w for w in await context.windows.workspaces() if w.id == wanted.id and w.current), None)

        await context.windows.switch_to(wanted.id)
        if not (now := await poll_until(context, once_current, bool, SWITCHING_TIMEOUT)):
            message = f"The desktop did not switch to the workspace {quoted(wanted.name)}."
            raise DesktopError(Code.FAILED, message, "See `workspaces list`.")
        listed = targets.listed_in(context, await context.windows.stack())
        return Switched(workspace=_info(now, listed), verification="verified")


class Workspaces(Group):
    """Virtual desktops."""

    QUICK = True

    list = Operation(ListWorkspaces, Effect.READ, *targets.SEES_WINDOWS)
    switch = Operation(SwitchWorkspace, Effect.CHANGE, Permission.WINDOWS, positional="workspace", tool="windows")

"""The interface that the commands without a token are given. They can widen access only by asking the user."""

from contextvars import ContextVar
from typing import Literal, Protocol

from agentic_desktop.model.accounts import Account
from agentic_desktop.model.adapters import InstalledAdapter
from agentic_desktop.model.config import Config
from agentic_desktop.model.control import Page
from agentic_desktop.model.desktop import Capability
from agentic_desktop.model.policies import Policy
from agentic_desktop.model.status import Agent, AuditEntry, AuditFilter, Health, OwnDesktopStatus, Status, Task, Trace

# The name of the agent whose token a request has, if it needs one.
caller: ContextVar[str] = ContextVar("caller")
# The token of a request that needs none. It may still say which desktop the request is about.
offered_token: ContextVar[str | None] = ContextVar("offered_token", default=None)


class Grants(Protocol):
    async def agents(self) -> list[Agent]: ...

    async def agent(self, name: str) -> Agent: ...

    async def add_agent(self, name: str, policy: Policy) -> Agent: ...

    async def change_policy(self, name: str, policy: Policy, renew: bool) -> Agent: ...

    async def revoke_agent(self, name: str) -> Agent: ...

    async def remove_agent(self, name: str, timeout: float) -> Agent:
        """Revoke it at once. The user then has `timeout` seconds to let its browser's sign-ins be deleted."""

    async def policies(self) -> dict[str, Policy]:
        """All policies by id, the built-in ones first."""

    async def save_policy(self, policy: Policy) -> list[str]:
        """Save it. Returns the agents that had the earlier policy with this id, and now have this one."""

    async def remove_policy(self, policy: str) -> None: ...


class Accounts(Protocol):
    async def all(self) -> dict[str, Account]: ...

    async def holders(self, name: str) -> list[str]:
        """The agents whose grants name it."""

    async def add(self, wanted: Account, secret: str) -> Account: ...

    async def remove(self, name: str, timeout: float) -> str | None:
        """Remove it from all grants at once, then ask to delete it. Returns why its secret stays, if it does."""


class Adapters(Protocol):
    async def all(self) -> list[InstalledAdapter]: ...

    async def approve(self, name: str) -> None: ...

    async def revoke(self, name: str) -> None: ...


class OwnDesktops(Protocol):
    async def all(self) -> tuple[OwnDesktopStatus, ...]: ...

    async def ask_to_close(self, agent: str) -> None: ...


class Records(Protocol):
    async def audit(self, limit: int, wanted: AuditFilter) -> list[AuditEntry]: ...

    async def export_audit(self, after: int, wanted: AuditFilter) -> tuple[str, int | None]:
        """A page of JSON lines, oldest first, and where the next page starts."""

    async def clear_audit(self) -> int: ...

    async def health(self) -> Health: ...

    async def count_traces(self) -> int: ...

    async def read_traces(self, redacted: bool) -> list[Trace]: ...

    async def redact_traces(self, text: str | None, request: str | None) -> int: ...

    async def clear_traces(self) -> int: ...


class Layer(Protocol):
    @property
    def grants(self) -> Grants: ...

    @property
    def accounts(self) -> Accounts: ...

    @property
    def adapters(self) -> Adapters: ...

    @property
    def own_desktops(self) -> OwnDesktops: ...

    @property
    def records(self) -> Records: ...

    @property
    def config(self) -> Config: ...

    async def change_config(self, config: Config) -> None: ...

    def status(self) -> Status: ...

    async def show(self, page: Page) -> None: ...

    async def ask_to_enable(self) -> None: ...

    async def ask_to_resume(self) -> None: ...

    async def until_enabled(self) -> None: ...

    async def wait_for_approval(self, approval: str) -> None:
        """Wait until the user allows it. A refusal raises `denied`."""

    async def stop(self, reason: Literal["disable", "stop_all", "quit"]) -> None: ...

    async def probe(self) -> tuple[str, list[Capability]]:
        """The backend's name and what it can do, on the user's desktop."""

    async def probe_for_caller(self) -> tuple[str, list[Capability]]:
        """The same for the desktop that the caller works on."""

    async def check_libraries(self) -> Capability: ...

    async def check_store(self) -> Capability: ...

    async def tasks(self, limit: int) -> list[Task]: ...

    async def task(self, task: str) -> Task: ...

    async def cancel_task(self, task: str) -> Task: ...

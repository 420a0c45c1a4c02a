"""The parts of the broker that a call passes through."""

from collections import defaultdict
from dataclasses import dataclass, field

from agentic_desktop.broker.accounts import Accounts
from agentic_desktop.broker.applications import Applications
from agentic_desktop.broker.approvals import Approvals
from agentic_desktop.broker.audit import AuditLog
from agentic_desktop.broker.control_link import ControlLink
from agentic_desktop.broker.gate import Gate
from agentic_desktop.broker.health import HealthCounts
from agentic_desktop.broker.journal import Journal
from agentic_desktop.broker.lease import Lease
from agentic_desktop.broker.prompts import Prompts
from agentic_desktop.broker.roster import Roster
from agentic_desktop.broker.running import RunningCalls
from agentic_desktop.broker.settings import Settings
from agentic_desktop.broker.stops import StopLedger
from agentic_desktop.broker.supervisor import Supervisor
from agentic_desktop.broker.takeover import Takeover
from agentic_desktop.broker.tasks import Tasks
from agentic_desktop.broker.traces import Traces
from agentic_desktop.operations.support.memory import Memory


@dataclass(frozen=True)
class Core:
    gate: Gate
    lease: Lease
    supervisor: Supervisor
    calls: RunningCalls
    tasks: Tasks
    control: ControlLink
    prompts: Prompts
    approvals: Approvals
    roster: Roster
    accounts: Accounts
    settings: Settings
    takeover: Takeover
    audit: AuditLog
    journal: Journal
    traces: Traces
    health: HealthCounts
    applications: Applications = field(default_factory=Applications)
    stops: StopLedger = field(default_factory=StopLedger)
    memories: defaultdict[str, Memory] = field(default_factory=lambda: defaultdict(Memory))

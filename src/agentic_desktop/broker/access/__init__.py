"""Changing what agents have access to: the switch, grants, accounts, adapters and settings."""

from agentic_desktop.broker.access.accounts import Accounts
from agentic_desktop.broker.access.adapters import Adapters
from agentic_desktop.broker.access.grants import Grants
from agentic_desktop.broker.access.own_desktops import OwnDesktop, OwnDesktops
from agentic_desktop.broker.access.settings import Settings
from agentic_desktop.broker.access.switch import Switch

__all__ = ["Accounts", "Adapters", "Grants", "OwnDesktop", "OwnDesktops", "Settings", "Switch"]

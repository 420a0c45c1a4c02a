"""The tree of commands, except the two that run them as steps. A new group is one more line here."""

from agentic_desktop.model.policies import Permission
from agentic_desktop.operations.accounts import Accounts
from agentic_desktop.operations.adapters import Adapters
from agentic_desktop.operations.agents import Agents
from agentic_desktop.operations.apps import Apps
from agentic_desktop.operations.ask import Ask
from agentic_desktop.operations.audit import Audit
from agentic_desktop.operations.browser import Browser
from agentic_desktop.operations.calendar import Calendar
from agentic_desktop.operations.clipboard import Clipboard
from agentic_desktop.operations.config import Configuration
from agentic_desktop.operations.cursor import Cursor
from agentic_desktop.operations.declaration import Effect, Operation, Subgroup, declared_in
from agentic_desktop.operations.desktops import Desktops
from agentic_desktop.operations.diagnosis import Doctor, ReadCapabilities
from agentic_desktop.operations.displays import Displays
from agentic_desktop.operations.document import Documents
from agentic_desktop.operations.element import Elements
from agentic_desktop.operations.files import Files
from agentic_desktop.operations.inspection import Inspection
from agentic_desktop.operations.keyboard import Keyboard
from agentic_desktop.operations.mail import Mail
from agentic_desktop.operations.media import Media
from agentic_desktop.operations.menu import Menu
from agentic_desktop.operations.mouse import Mouse
from agentic_desktop.operations.notifications import Notifications
from agentic_desktop.operations.policies import Policies
from agentic_desktop.operations.record import Record
from agentic_desktop.operations.screen import Screen
from agentic_desktop.operations.script import Script
from agentic_desktop.operations.settings import Settings
from agentic_desktop.operations.sheet import Sheets
from agentic_desktop.operations.surfaces import Surfaces
from agentic_desktop.operations.switch import Switch
from agentic_desktop.operations.table import ReadTable
from agentic_desktop.operations.tasks import Tasks
from agentic_desktop.operations.text import Text
from agentic_desktop.operations.traces import Traces
from agentic_desktop.operations.wait import Wait
from agentic_desktop.operations.watch import Watch
from agentic_desktop.operations.windows import Windows
from agentic_desktop.operations.workspaces import Workspaces


class SingleCommands(Switch, Inspection):
    doctor = Operation(Doctor, Effect.REPORT, tool="list")
    capabilities = Operation(ReadCapabilities, Effect.REPORT, tool="list")
    agents = Subgroup(Agents)
    policies = Subgroup(Policies)
    desktops = Subgroup(Desktops)
    accounts = Subgroup(Accounts)
    adapters = Subgroup(Adapters)
    config = Subgroup(Configuration)
    tasks = Subgroup(Tasks)
    audit = Subgroup(Audit)
    traces = Subgroup(Traces)
    ask = Operation(Ask, Effect.TASK, positional="message")
    displays = Subgroup(Displays)
    windows = Subgroup(Windows)
    workspaces = Subgroup(Workspaces)
    apps = Subgroup(Apps)
    screen = Subgroup(Screen)
    element = Subgroup(Elements)
    text = Subgroup(Text)
    table = Operation(ReadTable, Effect.READ, Permission.ACCESSIBILITY, positional="ref", tool="read", fields=True)
    document = Subgroup(Documents)
    sheet = Subgroup(Sheets)
    media = Subgroup(Media)
    menu = Subgroup(Menu)
    mouse = Subgroup(Mouse)
    keyboard = Subgroup(Keyboard)
    wait = Subgroup(Wait)
    watch = Operation(Watch, Effect.READ, Permission.ACCESSIBILITY, tool="read", fields=True)
    record = Subgroup(Record)
    surfaces = Subgroup(Surfaces)
    clipboard = Subgroup(Clipboard)
    notifications = Subgroup(Notifications)
    settings = Subgroup(Settings)
    cursor = Subgroup(Cursor)
    script = Subgroup(Script)
    files = Subgroup(Files)
    browser = Subgroup(Browser)
    mail = Subgroup(Mail)
    calendar = Subgroup(Calendar)


SINGLE_OPERATIONS = {operation.name: operation for operation in declared_in(SingleCommands)}

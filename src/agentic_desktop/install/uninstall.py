"""`w3bs-desktop uninstall`. It removes things by name, since a folder that it was given may hold more than ours."""

import asyncio
import os
import sqlite3
import sys
from collections.abc import Collection
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import msgspec

from agentic_desktop.broker.access.accounts import FORGET_SECONDS
from agentic_desktop.broker.processes import children
from agentic_desktop.broker.processes.supervisor import Supervisor
from agentic_desktop.clients.hosts import skill
from agentic_desktop.clients.hosts.changes import Changes
from agentic_desktop.clients.hosts.known import Host, host_named
from agentic_desktop.install import running
from agentic_desktop.install.managers.find import find_manager
from agentic_desktop.install.plan import Options, Outcome, ask, confirm, run_as_command
from agentic_desktop.install.update import last_update
from agentic_desktop.model.accounts import Account
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.locations import Locations
from agentic_desktop.model.product import COMMAND, WORKER_MODULE
from agentic_desktop.own_desktop.address import Address, existing
from agentic_desktop.platforms import desktop_steps
from agentic_desktop.platforms.steps import Step, removals

_HOSTS = ("claude-code", "codex", "opencode")
# The store's tables that can stay. Any other may hold a grant. The settings say how long records are kept.
_RECORDS, _ACCOUNTS, _POLICIES = ("audit", "tasks", "traces", "health", "config"), "accounts", "policies"


class UninstallOptions(Options):
    disconnect_accounts: bool = False
    keep_program: bool = False


def uninstall(options: UninstallOptions) -> Outcome:
    locations, notes = Locations.of(os.environ), list[str]()
    own = _own_steps(locations, notes, options.yes)
    program = [] if options.keep_program else _program_steps(notes)
    accounts = _accounts(locations)
    has_records = locations.store.exists() or bool(_other_records(locations))
    disconnects, deletes_records = options.disconnect_accounts, False
    if not (options.yes or options.dry_run):
        confirm("Uninstall?", own + program, options, "Run it in a terminal, or add --yes.")
        names = ", ".join(account.name for account in accounts)
        disconnects = disconnects or (bool(accounts) and ask(f"Disconnect {names}, deleting the keyring's secrets?"))
        # It has no flag, with which an agent could erase what it did.
        question = "Delete the logs, the settings and earlier versions of updated files too?"
        deletes_records = has_records and ask(question)
    elif disconnects and accounts and not options.dry_run:
        deleting = [Step(f"Delete the secret of {each.name} from the keyring", lambda: None) for each in accounts]
        hint = "Run it in a terminal, or leave out --disconnect-accounts."
        confirm("Disconnect the accounts?", deleting, options, hint)
    if disconnects:
        own += [Step(f"Disconnect {each.name}", partial(_disconnect, locations, each)) for each in accounts]
    elif accounts:
        notes.append("The accounts stay connected, with their secrets in the keyring.")
    if deletes_records:
        own.append(Step("Delete the logs and the settings", partial(_delete_records, locations)))
    elif has_records:
        notes.append(f"The logs and the settings stay in {locations.data}.")
    if not options.dry_run:
        _run_all(own)
        _tidy(locations)
        for step in program:
            step.run()
    return Outcome(dry_run=options.dry_run, steps=[step.description for step in own + program], notes=notes)


def _own_steps(locations: Locations, notes: list[str], is_unattended: bool) -> list[Step]:
    """The steps for the layer's own files. Unattended, access ends, but the policies and the browser profiles stay."""
    steps = [Step("Stop the layer and its servers", lambda: running.stop(with_servers=True))]
    if locations.store.exists():
        what, kept = ("grant", [_POLICIES]) if is_unattended else ("grant and policy", [])
        steps.append(Step(f"Delete every {what}", partial(_empty_store, locations, (*_RECORDS, _ACCOUNTS, *kept))))
    steps += desktop_steps(notes)
    for host in (host_named(name, [COMMAND], os.environ) for name in _HOSTS):
        steps += _skill_steps(host, notes)
        try:
            if files := dict.fromkeys(change.file for change in _removal_from(host).made):
                steps.append(Step(f"Take the layer out of {' and '.join(files)}", partial(_remove_from, host)))
        except DesktopError as error:
            notes.append(f"{error.message} If it names the layer, take that out by hand.")
    profiles = locations.browser_profile("any").parent
    desktops = existing(locations)
    if not is_unattended:
        steps += [Step(f"Close the desktop of {each.folder.name}", each.kill) for each in desktops if each.pid()]
        steps += removals(profiles, locations.own_desktops)
    elif profiles.is_dir() and any(profiles.iterdir()):
        notes.append(f"The agents' browser profiles stay in {profiles}, with their sign-ins.")
    if is_unattended and desktops:
        steps.append(Step("Withdraw the folders of the agents' own desktops", partial(_withdraw_folders, desktops)))
        notes.append(f"The agents' own desktops stay in {locations.own_desktops}. Those that run end at a restart.")
    return steps + removals(locations.token("any").parent, locations.consent, last_update())


def _withdraw_folders(desktops: list[Address]) -> None:
    for mounted in (desktop.mounted for desktop in desktops):
        for folder in mounted.served:
            mounted.withdraw(folder)


def _program_steps(notes: list[str]) -> list[Step]:
    try:
        return find_manager().remove()
    except DesktopError as error:
        notes.append(f"{error.message} {error.hint}")
        return []


def _run_all(steps: list[Step]) -> None:
    """Run every step even if one fails, so that no grant survives. The program then stays, to try again with."""
    failures = []
    for step in steps:
        try:
            step.run()
        except (DesktopError, OSError, sqlite3.Error) as error:
            failures.append(f"{step.description}: {error.message if isinstance(error, DesktopError) else f'{error}.'}")
    if failures:
        hint = "The rest is done, but the program is still installed. Correct that, and run this again."
        raise DesktopError(Code.FAILED, " ".join(failures), hint, "partial")


def _skill_steps(host: Host, notes: list[str]) -> list[Step]:
    def remove() -> None:
        if (done := skill.remove(host, dry_run=False)) and done.outcome == "failed":
            raise DesktopError(Code.FAILED, f"{done.problem}.", "Remove it by hand.")

    if not (planned := skill.remove(host, dry_run=True)):
        return []
    if planned.outcome == "removed":
        return [Step(f"Remove the skill {planned.file}", remove)]
    notes.append(f"The skill {planned.file} stays: {planned.problem or 'it is your own'}.")
    return []


def _removal_from(host: Host) -> Changes:
    changes = Changes(host)
    changes.disconnect()
    return changes


def _remove_from(host: Host) -> None:
    """Read afresh, since the client may have written its settings during the question."""
    _removal_from(host).save()


def _opened(locations: Locations) -> closing[sqlite3.Connection]:
    """The database itself and not a `Store`, which would refuse a later version's file."""
    return closing(sqlite3.connect(locations.store, isolation_level=None))


def _accounts(locations: Locations) -> list[Account]:
    if locations.store.exists():
        with suppress(sqlite3.Error), _opened(locations) as database:  # Emptying it reports a damaged one.
            rows = database.execute("SELECT account FROM accounts ORDER BY name").fetchall()
            return [msgspec.json.decode(account, type=Account) for (account,) in rows]
    return []


def _empty_store(locations: Locations, kept: Collection[str]) -> None:
    with _opened(locations) as database:
        for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            if name not in kept and not name.startswith("sqlite_"):
                database.execute(f'DELETE FROM "{name}"')
        database.execute("VACUUM")


def _disconnect(locations: Locations, account: Account) -> None:
    async def forget() -> None:
        supervisor = Supervisor(children.process(WORKER_MODULE, os.environ), locations.ledger)
        async with supervisor.sign_in_worker(FORGET_SECONDS) as worker:
            await worker.forget(account)

    asyncio.run(forget())
    with _opened(locations) as database:
        database.execute("PRAGMA secure_delete = ON")
        database.execute("DELETE FROM accounts WHERE name = ?", (account.name,))


def _other_records(locations: Locations) -> list[Path]:
    """The records that are outside the store."""
    sessions = ("wayland-*", "x11-*", "windows-*", "aqua", "none", locations.session)
    logs = (f"{name}.{end}" for name in sessions for end in ("log", "log.old"))
    patterns = *logs, f"damaged-*-{locations.store.name}*", "history", "drafts"
    return [path for pattern in patterns for path in locations.data.glob(pattern)]


def _delete_records(locations: Locations) -> None:
    """An account that stays keeps its row, which is the only way to its secret."""
    if _accounts(locations):
        _empty_store(locations, [_ACCOUNTS])
    else:
        for suffix in ("", "-wal", "-shm"):
            Path(f"{locations.store}{suffix}").unlink(missing_ok=True)
    for step in removals(*_other_records(locations)):
        step.run()


def _tidy(locations: Locations) -> None:
    for pattern in ("*.sock", "*.ledger"):
        for path in locations.runtime.glob(pattern):
            path.unlink(missing_ok=True)
    for folder in (locations.runtime, locations.data):
        with suppress(OSError):  # It is not empty, or not there.
            folder.rmdir()


if __name__ == "__main__":
    sys.exit(run_as_command(uninstall, UninstallOptions))

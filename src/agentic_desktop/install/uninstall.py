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

from agentic_desktop.broker import children
from agentic_desktop.broker.accounts import FORGET_SECONDS
from agentic_desktop.broker.supervisor import Supervisor
from agentic_desktop.clients.hosts.changes import Changes
from agentic_desktop.clients.hosts.known import Host, host_named
from agentic_desktop.install import running
from agentic_desktop.install.managers.find import find_manager
from agentic_desktop.install.plan import Options, Outcome, Step, confirm, removals, run_as_command
from agentic_desktop.install.steps import ask
from agentic_desktop.install.update import last_update
from agentic_desktop.model.accounts import Account
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.locations import Locations
from agentic_desktop.model.product import COMMAND, WORKER_MODULE

if sys.platform == "win32":
    from agentic_desktop.install.windows.uninstall import desktop_steps
elif sys.platform == "darwin":
    from agentic_desktop.install.macos.uninstall import desktop_steps
else:
    from agentic_desktop.install.linux.uninstall import desktop_steps

_HOSTS = ("claude-code", "codex", "opencode")
# The store's tables that can stay. Any other may hold a grant. The settings say how long records are kept.
_RECORDS, _ACCOUNTS, _POLICIES = ("audit", "tasks", "traces", "health", "config"), "accounts", "policies"


class Wish(Options):
    disconnect_accounts: bool = False
    keep_program: bool = False


def uninstall(wish: Wish) -> Outcome:
    locations, notes = Locations.of(os.environ), list[str]()
    own = _own_steps(locations, notes, wish.yes)
    program = [] if wish.keep_program else _program_steps(notes)
    accounts = _accounts(locations)
    has_records = locations.store.exists() or bool(_logs(locations))
    disconnects, deletes_records = wish.disconnect_accounts, False
    if not (wish.yes or wish.dry_run):
        confirm("Uninstall?", own + program, wish, "Run it in a terminal, or add --yes.")
        names = ", ".join(account.name for account in accounts)
        disconnects = disconnects or (bool(accounts) and ask(f"Disconnect {names}, deleting the keyring's secrets?"))
        # It has no flag, with which an agent could erase what it did.
        deletes_records = has_records and ask("Delete the activity log, the other logs and the settings too?")
    elif disconnects and accounts and not wish.dry_run:
        deleting = [Step(f"Delete the secret of {each.name} from the keyring", lambda: None) for each in accounts]
        confirm("Disconnect the accounts?", deleting, wish, "Run it in a terminal, or leave out --disconnect-accounts.")
    if disconnects:
        own += [Step(f"Disconnect {each.name}", partial(_disconnect, locations, each)) for each in accounts]
    elif accounts:
        notes.append("The accounts stay connected, with their secrets in the keyring.")
    if deletes_records:
        own.append(Step("Delete the logs and the settings", partial(_delete_records, locations)))
    elif has_records:
        notes.append(f"The logs and the settings stay in {locations.data}.")
    if not wish.dry_run:
        _take_all(own)
        _tidy(locations)
        for step in program:
            step.take()
    return Outcome(dry_run=wish.dry_run, steps=[step.what for step in own + program], notes=notes)


def _own_steps(locations: Locations, notes: list[str], is_unasked: bool) -> list[Step]:
    """Without the human's answer, access ends, but their policies and the browsers' sign-ins stay."""
    steps = [Step("Stop the layer and its servers", lambda: running.stop(with_servers=True))]
    if locations.store.exists():
        what, kept = ("grant", [_POLICIES]) if is_unasked else ("grant and policy", [])
        steps.append(Step(f"Delete every {what}", partial(_empty_store, locations, (*_RECORDS, _ACCOUNTS, *kept))))
    steps += desktop_steps(notes)
    for host in (host_named(name, [COMMAND], os.environ) for name in _HOSTS):
        try:
            if files := dict.fromkeys(change.file for change in _without_us(host).made):
                steps.append(Step(f"Take the layer out of {' and '.join(files)}", partial(_leave, host)))
        except DesktopError as error:
            notes.append(f"{error.message} If it names the layer, take that out by hand.")
    profiles = locations.browser_profile("any").parent
    if not is_unasked:
        steps += removals(profiles)
    elif profiles.is_dir() and any(profiles.iterdir()):
        notes.append(f"The agents' browser profiles stay in {profiles}, with their sign-ins.")
    return steps + removals(locations.token("any").parent, locations.consent, last_update())


def _program_steps(notes: list[str]) -> list[Step]:
    try:
        return find_manager().remove()
    except DesktopError as error:
        notes.append(f"{error.message} {error.hint}")
        return []


def _take_all(steps: list[Step]) -> None:
    """One that fails must not keep the others' grants alive. The program then stays, to try again with."""
    failures = []
    for step in steps:
        try:
            step.take()
        except (DesktopError, OSError, sqlite3.Error) as error:
            failures.append(f"{step.what}: {error.message if isinstance(error, DesktopError) else f'{error}.'}")
    if failures:
        hint = "The rest is done, but the program is still installed. Correct that, and run this again."
        raise DesktopError(Code.FAILED, " ".join(failures), hint, "partial")


def _without_us(host: Host) -> Changes:
    changes = Changes(host)
    changes.disconnect()
    return changes


def _leave(host: Host) -> None:
    """Read afresh, since the client may have written its settings while the human thought."""
    _without_us(host).save()


def _opened(locations: Locations) -> closing[sqlite3.Connection]:
    """Not as a `Store`, which would refuse a later version's file."""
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
        await supervisor.for_account("forget", FORGET_SECONDS, account)

    asyncio.run(forget())
    with _opened(locations) as database:
        database.execute("PRAGMA secure_delete = ON")
        database.execute("DELETE FROM accounts WHERE name = ?", (account.name,))


def _logs(locations: Locations) -> list[Path]:
    sessions = ("wayland-*", "x11-*", "windows-*", "aqua", "none", locations.session)
    return [path for name in sessions for end in ("log", "log.old") for path in locations.data.glob(f"{name}.{end}")]


def _delete_records(locations: Locations) -> None:
    """An account that stays keeps its row, which is the only way to its secret."""
    if _accounts(locations):
        _empty_store(locations, [_ACCOUNTS])
    else:
        for suffix in ("", "-wal", "-shm"):
            Path(f"{locations.store}{suffix}").unlink(missing_ok=True)
    for log in _logs(locations):
        log.unlink(missing_ok=True)


def _tidy(locations: Locations) -> None:
    for pattern in ("*.sock", "*.ledger"):
        for path in locations.runtime.glob(pattern):
            path.unlink(missing_ok=True)
    for folder in (locations.runtime, locations.data):
        with suppress(OSError):  # It is not empty, or not there.
            folder.rmdir()


if __name__ == "__main__":
    sys.exit(run_as_command(uninstall, Wish))

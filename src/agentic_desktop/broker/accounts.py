"""The accounts that the human has connected. Their secrets pass through to a worker, and are never kept here."""

import asyncio
import secrets
import time

import msgspec
from msgspec.structs import replace

from agentic_desktop.broker import questions
from agentic_desktop.broker.prompts import Prompts
from agentic_desktop.broker.roster import Grant, Roster
from agentic_desktop.broker.running import RunningCalls
from agentic_desktop.broker.store import Store
from agentic_desktop.broker.supervisor import Supervisor
from agentic_desktop.model.accounts import Account
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.policies import Permission
from agentic_desktop.model.product import COMMAND
from agentic_desktop.model.text import quoted

SIGN_IN_SECONDS, FORGET_SECONDS = 600.0, 15.0


class Accounts:
    def __init__(self, store: Store, roster: Roster, prompts: Prompts, supervisor: Supervisor, calls: RunningCalls):
        self._store = store
        self._roster = roster
        self._prompts = prompts
        self._supervisor = supervisor
        self._calls = calls

    async def all(self) -> dict[str, Account]:
        rows = await self._store.query("SELECT * FROM accounts ORDER BY name")
        return {row["name"]: msgspec.json.decode(row["account"], type=Account) for row in rows}

    async def holders(self, name: str) -> list[str]:
        return [agent.name for agent in await self._roster.all() if name in agent.accounts and not agent.revoked]

    async def add(self, wanted: Account, secret: str) -> Account:
        old = (await self.all()).get(wanted.name)
        await self._prompts.ask(questions.add_account(wanted, old, await self.holders(wanted.name)))
        wanted = replace(wanted, key=f"{wanted.name}/{secrets.token_hex(8)}")
        async with self._prompts.agents_paused():  # Or one could answer the vendor's page.
            account: Account = await self._supervisor.for_account("sign_in", SIGN_IN_SECONDS, wanted, secret)
        row = account.name, msgspec.json.encode(account).decode()
        await self._store.query("INSERT OR REPLACE INTO accounts VALUES (?, ?)", *row)
        if old:
            await self._forget(old)
        return account

    async def remove(self, name: str, patience: float) -> str | None:
        deadline = time.monotonic() + patience
        if not (account := (await self.all()).get(name)):
            raise DesktopError(
                Code.NOT_FOUND, f"There is no account {quoted(name)}.", f"See `{COMMAND} accounts list`."
            )
        await self._take_from_agents(name)
        await self._prompts.ask_to_delete(questions.delete_account(account), deadline, f"No agent has {name} now")
        await self._store.erase(("DELETE FROM accounts WHERE name = ?", name))
        return await self._forget(account)

    async def _take_from_agents(self, name: str) -> None:
        taken, stored = DesktopError(Code.DENIED, f"The account {name} was taken away.", "Ask the human."), []
        for agent in await self._roster.all():
            if name in agent.accounts and not agent.revoked:
                others = tuple(each for each in agent.accounts if each != name)
                narrower = replace(agent.grant, id=agent.policy.rstrip("+") + "+", accounts=others)
                stored.append(self._roster.narrow(agent, narrower))
                self._calls.interrupt(agent.name, taken)
        await asyncio.gather(*stored)

    async def _forget(self, account: Account) -> str | None:
        try:
            await self._supervisor.for_account("forget", FORGET_SECONDS, account)
        except DesktopError as error:
            return f"{error.message} So its secret is still there, under the name {account.key}."
        return None


def choose_account(known: dict[str, Account], grant: Grant, name: str | None, permission: Permission) -> Account:
    """An agent learns nothing of the accounts that it was not granted."""
    names = grant.policy.accounts
    if not names or (name and name.strip().lower() not in names):
        lacks = f"was not granted the account {quoted(name)}" if name else "was granted no account"
        hint = (
            f"Use `ask` with `accounts`, or the human can run `{COMMAND} agents update {grant.agent} --accounts NAME`."
        )
        raise DesktopError(Code.DENIED, f"{grant.agent} {lacks}.", hint, accounts=names)
    names = (name.strip().lower(),) if name else names
    if not (present := [known[each] for each in names if each in known]):
        hint = f"The human can connect it with `{COMMAND} accounts add`."
        raise DesktopError(Code.NOT_FOUND, f"No account is connected as {' or '.join(names)}.", hint)
    if not (serving := [account for account in present if permission in account.access]):
        hint = f"The human can connect it again with `{COMMAND} accounts add`, and give it that `--access`."
        raise DesktopError(Code.DENIED, f"{present[0].name} was connected without `{permission}`.", hint)
    if len(serving) > 1:
        listed = ", ".join(f"{account.name} ({account.address})" for account in serving)
        raise DesktopError(Code.AMBIGUOUS, f"Several accounts are granted: {listed}.", "Name the `account`.")
    return serving[0]

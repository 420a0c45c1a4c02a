"""Changing agents and policies. What narrows access applies at once, and the rest waits for the human."""

import asyncio
import time

import msgspec

from agentic_desktop.broker import questions
from agentic_desktop.broker.core import Core
from agentic_desktop.broker.roster import encoded
from agentic_desktop.broker.store import Store
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.policies import BUILT_IN, Policy
from agentic_desktop.model.status import Agent


class Grants:
    def __init__(self, core: Core, store: Store):
        self._core = core
        self._roster = core.roster
        self._store = store

    async def agents(self) -> list[Agent]:
        return await self._roster.all()

    async def agent(self, name: str) -> Agent:
        return await self._roster.get(name)

    async def add_agent(self, name: str, policy: Policy) -> Agent:
        exists = any(agent.name == name and not agent.revoked for agent in await self._roster.all())
        question = questions.grant_over(questions.grant(name, policy), name, exists, self._roster.has_sign_ins(name))
        await self._core.prompts.ask(question)
        await self._roster.add(name, policy)
        self._stop(name, "This agent's token was replaced.")
        return await self._roster.get(name)

    async def change_policy(self, name: str, policy: Policy, renew: bool) -> Agent:
        agent = await self._roster.get(name)
        if renew or not policy.within(agent.grant):
            await self._core.prompts.ask(questions.grant(name, policy, agent.grant))
            await self._replace(agent, policy)
        elif policy != agent.grant:
            stored = self._roster.narrow(agent, policy)
            self._stop(name, f"This agent's policy was narrowed to {policy.id}.")
            await stored
            await self._core.lease.vacated(name)
        return await self._roster.get(name)

    async def revoke_agent(self, name: str) -> Agent:
        stored = self._roster.revoke(name)
        self._stop(name, "This agent was revoked.")
        await stored
        await self._core.lease.vacated(name)
        return await self._roster.get(name)

    async def remove_agent(self, name: str, patience: float) -> Agent:
        deadline = time.monotonic() + patience
        agent = await self.revoke_agent(name)
        await asyncio.wait([self._core.supervisor.close_browser(name)])
        if self._roster.has_sign_ins(name):
            await self._core.prompts.ask_to_delete(questions.delete_sign_ins(name), deadline, f"{name} is revoked")
        await self._roster.forget(name)
        self._core.memories[name].forget()
        return agent

    async def policies(self) -> dict[str, Policy]:
        rows = await self._store.query("SELECT * FROM policies ORDER BY id")
        return BUILT_IN | {row["id"]: msgspec.json.decode(row["policy"], type=Policy) for row in rows}

    async def keep_policy(self, policy: Policy) -> list[str]:
        holders = await self._holders(policy.id)
        names = [agent.name for agent in holders]
        await self._core.prompts.ask(questions.keep_policy(policy, names))
        await self._store.query("INSERT OR REPLACE INTO policies VALUES (?, ?)", policy.id, encoded(policy))
        for agent in await self._holders(policy.id):
            if agent.name in names:
                await self._replace(agent, policy)
        return names

    async def remove_policy(self, policy: str) -> None:
        if names := [agent.name for agent in await self._holders(policy)]:
            raise DesktopError(
                Code.INVALID, f"{', '.join(names)} still has {policy}.", "Give them another policy first."
            )
        await self._core.prompts.ask(questions.remove_policy(policy))
        await self._store.query("DELETE FROM policies WHERE id = ?", policy)

    async def _holders(self, policy: str) -> list[Agent]:
        return [agent for agent in await self._roster.all() if agent.policy == policy and not agent.revoked]

    async def _replace(self, agent: Agent, policy: Policy) -> None:
        """A policy that is wider in one thing may be narrower in another."""
        await self._roster.widen(agent.name, policy)
        if not agent.grant.within(policy):
            self._stop(agent.name, f"This agent's policy was changed to {policy.id}.")

    def _stop(self, name: str, why: str) -> None:
        self._core.tasks.finish(name, "cancelled")
        self._core.calls.interrupt(name, DesktopError(Code.DENIED, why, "Ask the human before going on."))

"""Changing agents and policies. What narrows access applies at once, and the rest waits for the user."""

import asyncio
import time
from collections.abc import Mapping
from dataclasses import dataclass

import msgspec

from agentic_desktop.broker.access.own_desktops import OwnDesktops
from agentic_desktop.broker.approval import Prompts, questions
from agentic_desktop.broker.processes import Supervisor
from agentic_desktop.broker.state import RunningCalls, Tasks
from agentic_desktop.broker.storage import AgentRegistry, Store
from agentic_desktop.broker.storage.agent_registry import encoded
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.policies import BUILT_IN, Policy
from agentic_desktop.model.status import Agent
from agentic_desktop.operations.agent_view import AgentView


@dataclass
class Grants:
    _store: Store
    _registry: AgentRegistry
    _prompts: Prompts
    _tasks: Tasks
    _calls: RunningCalls
    _own_desktops: OwnDesktops
    _supervisor: Supervisor
    _views: Mapping[str, AgentView]

    async def agents(self) -> list[Agent]:
        return await self._registry.all()

    async def agent(self, name: str) -> Agent:
        return await self._registry.get(name)

    async def add_agent(self, name: str, policy: Policy) -> Agent:
        exists = any(agent.name == name and not agent.revoked for agent in await self._registry.all())
        inherited = self._registry.has_sign_ins(name), self._registry.has_own_desktop(name)
        question = questions.add_agent(name, policy, exists, *inherited)
        await self._prompts.ask(question)
        await self._registry.add(name, policy)
        self._interrupt(name, "This agent's token was replaced.", policy)
        self._views[name].forget()
        return await self._registry.get(name)

    async def change_policy(self, name: str, policy: Policy, renew: bool) -> Agent:
        agent = await self._registry.get(name)
        if renew or not policy.within(agent.grant):
            await self._prompts.ask(questions.grant(name, policy, agent.grant))
            await self._replace(agent, policy)
        elif policy != agent.grant:
            stored = self._registry.narrow(agent, policy)
            self._interrupt(name, f"This agent's policy was narrowed to {policy.id}.", policy)
            await stored
            await self._calls.until_released(name)
        return await self._registry.get(name)

    async def revoke_agent(self, name: str) -> Agent:
        stored = self._registry.revoke(name)
        self._interrupt(name, "This agent was revoked.", None)
        await stored
        await self._calls.until_released(name)
        return await self._registry.get(name)

    async def remove_agent(self, name: str, timeout: float) -> Agent:
        deadline = time.monotonic() + timeout
        agent = await self.revoke_agent(name)
        await asyncio.wait([self._supervisor.close_browser(name)])
        has_desktop = self._registry.has_own_desktop(name)
        if has_desktop or self._registry.has_sign_ins(name):
            question = questions.delete_desktop(name) if has_desktop else questions.delete_sign_ins(name)
            await self._prompts.ask_to_delete(question, deadline, f"{name} is revoked")
            await self._own_desktops.close(name)
        await self._registry.forget(name)
        self._views[name].forget()
        return agent

    async def policies(self) -> dict[str, Policy]:
        rows = await self._store.query("SELECT * FROM policies ORDER BY id")
        return BUILT_IN | {row["id"]: msgspec.json.decode(row["policy"], type=Policy) for row in rows}

    async def save_policy(self, policy: Policy) -> list[str]:
        holders = await self._holders(policy.id)
        names = [agent.name for agent in holders]
        await self._prompts.ask(questions.save_policy(policy, names))
        await self._store.query("INSERT OR REPLACE INTO policies VALUES (?, ?)", policy.id, encoded(policy))
        for agent in await self._holders(policy.id):
            if agent.name in names:
                await self._replace(agent, policy)
        return names

    async def remove_policy(self, policy: str) -> None:
        if names := [agent.name for agent in await self._holders(policy)]:
            message = f"The policy {policy} is still in use by {', '.join(names)}."
            raise DesktopError(Code.INVALID, message, "Give them another policy first.")
        await self._prompts.ask(questions.remove_policy(policy))
        await self._store.query("DELETE FROM policies WHERE id = ?", policy)

    async def _holders(self, policy: str) -> list[Agent]:
        return [agent for agent in await self._registry.all() if agent.policy == policy and not agent.revoked]

    async def _replace(self, agent: Agent, policy: Policy) -> None:
        """A policy that is wider in one thing may be narrower in another."""
        await self._registry.widen(agent.name, policy)
        if not agent.grant.within(policy):
            self._interrupt(agent.name, f"This agent's policy was changed to {policy.id}.", policy)
        if policy.desktop != agent.desktop:
            self._views[agent.name].forget()

    def _interrupt(self, name: str, message: str, remaining: Policy | None) -> None:
        self._own_desktops.keep_only(name, remaining)
        self._tasks.finish(name, "cancelled")
        self._calls.interrupt(name, DesktopError(Code.DENIED, message, "Ask the user before going on."))

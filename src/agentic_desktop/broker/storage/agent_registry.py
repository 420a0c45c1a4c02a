"""Registered agents and their tokens. Only a token's hash is stored, and a name proves nothing."""

import asyncio
import hashlib
import secrets
import shutil
import sqlite3
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

import msgspec
from msgspec.structs import replace

from agentic_desktop.broker.storage.store import Store
from agentic_desktop.model.envelope import timestamp
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.locations import Locations, make_private
from agentic_desktop.model.policies import Level, Policy
from agentic_desktop.model.product import COMMAND
from agentic_desktop.model.status import Agent


@dataclass(frozen=True)
class Grant:
    agent: str
    policy: Policy
    expires: str | None = None
    # The applications that it named when the user last allowed it.
    confirmed: frozenset[str] = frozenset()

    def require_current(self) -> None:
        if self.expires and self.expires <= timestamp():
            raise exhausted(self.agent, f"expired at {self.expires}")


def exhausted(name: str, how: str) -> DesktopError:
    hint = f"Use `ask` with `renew`, or the user can run `{COMMAND} agents update {name} --renew`."
    return DesktopError(Code.DENIED, f"The grant of {name} {how}.", hint)


class AgentRegistry:
    def __init__(self, store: Store, locations: Locations):
        self._store = store
        self._locations = locations
        # Narrower grants that are not stored yet, or could not be. None is a revocation.
        self._narrowed: dict[str, Grant | None] = {}

    async def authenticate(self, token: str | None) -> Grant:
        rows = await self._store.query("SELECT * FROM agents WHERE token_hash = ?", _hash(token)) if token else []
        for row in rows:
            _require_known_fields(row)
            stored = Grant(row["name"], _policy(row), row["expires"], frozenset(msgspec.json.decode(row["confirmed"])))
            if grant := self._narrowed.get(row["name"], stored):
                return grant
        raise DesktopError(
            Code.DENIED,
            "This agent's token is unknown or revoked." if token else "This agent has no token.",
            f"The user can register it with `{COMMAND} agents add NAME --policy desktop`. "
            "Choose an agent with --agent or W3BS_DESKTOP_AGENT.",
        )

    async def all(self) -> list[Agent]:
        return [_agent(row) for row in await self._store.query("SELECT * FROM agents ORDER BY name")]

    async def get(self, name: str) -> Agent:
        for row in await self._store.query("SELECT * FROM agents WHERE name = ?", name):
            return _agent(row)
        raise DesktopError(Code.NOT_FOUND, f"There is no agent named {name}.", f"See `{COMMAND} agents list`.")

    async def add(self, name: str, policy: Policy) -> None:
        token, path = secrets.token_urlsafe(32), self._locations.token(name)

        def write(database: sqlite3.Connection) -> None:
            make_private(path.parent)
            temporary = path.with_name(f".{name}")
            temporary.touch(mode=0o600)
            temporary.write_text(token + "\n")
            database.execute(
                "INSERT OR REPLACE INTO agents VALUES (?, ?, ?, ?, ?, ?, ?)",
                (
                    name,
                    _hash(token),
                    encoded(policy),
                    timestamp(),
                    _expiry(policy),
                    policy.action_limit,
                    encoded(policy.opened),
                ),
            )
            temporary.replace(path)

        await self._store.run(write)
        self._narrowed.pop(name, None)

    async def widen(self, name: str, policy: Policy) -> None:
        """Store a policy that the user has allowed. Its duration and its action limit start again."""
        statement = "UPDATE agents SET policy = ?, expires = ?, actions_left = ?, confirmed = ? WHERE name = ?"
        await self._store.query(
            statement, encoded(policy), _expiry(policy), policy.action_limit, encoded(policy.opened), name
        )

    def narrow(self, agent: Agent, policy: Policy) -> asyncio.Future[Any]:
        """Takes effect at once. The future completes when it is also stored."""
        expires = min(filter(None, (agent.expires, _expiry(policy))), default=None)
        statement = (  # A patch keeps the rules of a newer version.
            "UPDATE agents SET policy = json_patch(json_remove(policy, '$.levels'), ?1), expires = ?2, "
            "actions_left = min(?3, coalesce(actions_left, ?3)), confirmed = (SELECT json_group_array(value) "
            "FROM json_each(confirmed) WHERE value IN (SELECT value FROM json_each(?5)))"
        )
        stored = self._store.query(
            f"{statement} WHERE name = ?4",
            encoded(policy),
            expires,
            policy.action_limit,
            agent.name,
            encoded(policy.opened),
        )
        return self._overlay(agent.name, Grant(agent.name, policy, expires), stored)

    async def remember(self, name: str, app: str, level: Level) -> None:
        """Store the user's answer to a first action, without undoing a narrowing that came during the prompt."""

        def write(database: sqlite3.Connection) -> None:
            for row in database.execute("SELECT * FROM agents WHERE name = ?", (name,)).fetchall():
                if (policy := _policy(row)).usual_access == "ask":
                    policy = replace(policy, levels={app: level} | policy.levels)
                    database.execute("UPDATE agents SET policy = ? WHERE name = ?", (encoded(policy), name))

        await self._store.run(write)

    async def count_action(self, grant: Grant) -> None:
        """Count one action against the grant's limit, or raise if none is left."""
        statement = "UPDATE agents SET actions_left = actions_left - 1 WHERE name = ? AND actions_left > 0"
        if not await self._store.run(lambda database: database.execute(statement, (grant.agent,)).rowcount):
            raise exhausted(grant.agent, f"is used up after {grant.policy.action_limit} actions")

    def revoke(self, name: str) -> asyncio.Future[Any]:
        """Takes effect at once. The future completes when it is also stored."""

        def delete_token(database: sqlite3.Connection) -> None:
            self._locations.token(name).unlink(missing_ok=True)
            database.execute("UPDATE agents SET token_hash = NULL WHERE name = ?", (name,))

        return self._overlay(name, None, self._store.run(delete_token))

    def has_sign_ins(self, name: str) -> bool:
        """Whether a browser has run in its profile, which `forget` deletes."""
        return (self._locations.browser_profile(name) / "Default").exists()

    def has_own_desktop(self, name: str) -> bool:
        return (self._locations.own_desktops / name).exists()

    async def forget(self, name: str) -> None:
        """Delete the agent, its browser profile and its own desktop, which a later agent of that name must not get."""
        for folder in (self._locations.browser_profile(name), self._locations.own_desktops / name):
            await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)
        await self._store.query("DELETE FROM agents WHERE name = ?", name)

    def _overlay(self, name: str, grant: Grant | None, stored: asyncio.Future[Any]) -> asyncio.Future[Any]:
        def remove_overlay(_: object) -> None:
            if not stored.exception() and self._narrowed.get(name, ...) is grant:
                del self._narrowed[name]

        if self._narrowed.get(name, ...) is not None:  # A narrower policy must not undo a revocation.
            self._narrowed[name] = grant
        stored.add_done_callback(remove_overlay)
        return asyncio.shield(stored)


def encoded(value: Policy | list[str]) -> str:
    return msgspec.json.encode(value).decode()


def _expiry(policy: Policy) -> str | None:
    return timestamp(datetime.now(UTC) + timedelta(minutes=policy.minutes)) if policy.minutes else None


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def _require_known_fields(row: sqlite3.Row) -> None:
    """Refuse a grant from a newer version, which may have a limit that this one would not enforce."""
    if not msgspec.json.decode(row["policy"]).keys() <= set(Policy.__struct_fields__):
        hint = f"The user can grant it again with `{COMMAND} agents add {row['name']}`."
        raise DesktopError(Code.DENIED, f"The grant of {row['name']} was made by a newer version.", hint)


def _policy(row: sqlite3.Row) -> Policy:
    return msgspec.json.decode(row["policy"], type=Policy)


def _agent(row: sqlite3.Row) -> Agent:
    rules = msgspec.structs.asdict(_policy(row))
    kept = {column: row[column] for column in ("name", "added", "expires", "actions_left")}
    kept["confirmed"] = msgspec.json.decode(row["confirmed"], type=tuple[str, ...])
    return Agent(policy=rules.pop("id"), revoked=row["token_hash"] is None, **rules, **kept)

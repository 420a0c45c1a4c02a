import asyncio
import sqlite3
import typing
from contextlib import closing

import pytest

from agentic_desktop import Desktop, DesktopError
from agentic_desktop.broker.approval import prompts
from agentic_desktop.broker.processes import control_link
from agentic_desktop.broker.state import lease
from agentic_desktop.conformance.stage import failure, refused, until
from agentic_desktop.model.errors import Code
from agentic_desktop.model.policies import OBSERVE
from agentic_desktop.model.status import State
from agentic_desktop.operations.catalog import OPERATIONS
from agentic_desktop.operations.context import Context
from agentic_desktop.operations.declaration import Effect
from agentic_desktop.operations.layer import Layer
from agentic_desktop.sdk.proxy import PARTS, methods_of
from support.crowd import assert_crowd_takes_turns

SAMPLES = {"ref": "e1", "window": "focused", "app": "a", "value": "v", "text": "t", "key": "a", "keys": "a"}
SAMPLES |= {"steps": "1", "from": "1,1", "to": "2,2", "x": 1, "y": 1, "width": 9, "height": 9, "name": "volume"}
SAMPLES |= dict.fromkeys(("target", "path", "title", "item", "recording", "message", "version", "url", "option"), "a")
SAMPLES |= {"workspace": "2", "argv": ["a"], "range": "A1", "rows": [[1]], "by": "A", "code": "desktop.mouse.move()"}
SAMPLES |= {"seconds": 0.01}
SAMPLES |= {"where": "back", "files": ["a"], "id": "a", "start": "today", "answer": "accepted", "fields": "a"}
WIDENING = {
    **{name: {} for name in ("enable", "audit clear", "traces clear", "traces redact")},
    "agents add": {"name": "new"},
    "agents update": {"name": "watcher", "allow": "mouse"},
    "accounts add": {"name": "new", "provider": "microsoft", "client_id": "a"},
    "policies add": {"rules": 'id = "a"\npermissions = []'},
    "config set": {"name": "theme", "value": "dark"},
    "config apply": {"settings": "keep_awake = true"},
}
GATED = [name for name, operation in OPERATIONS.items() if operation.effect.gated]


def call(client, name):
    operation = OPERATIONS[name]
    return client._call(operation, {field: SAMPLES[field] for field in operation.schema.get("required", ())})


def test_every_desktop_operation_is_refused_while_disabled_or_without_a_token(stage):
    for name in GATED:
        with refused(Code.DENIED):
            call(stage.client("stranger"), name)
    stage.agent.disable()
    for name in GATED:
        with refused(Code.DISABLED):
            call(stage.agent, name)
    stage.assert_untouched()


def test_no_other_operation_can_reach_the_desktop_or_widen_anything_unasked(stage, monkeypatch):
    """A new one must be gated and have a permission, or be named here."""
    monkeypatch.setattr(prompts, "REFUSAL_SECONDS", 0)
    assert {name for name in GATED if not OPERATIONS[name].needs} == {
        "tasks start",
        "tasks end",
        "record start",
        "record stop",
        "ask",
    }
    for operation in OPERATIONS.values():
        given = next(iter(typing.get_type_hints(operation.arguments.run).values()))
        assert given is (Context if operation.effect.gated else Layer), operation.name
    stage.agent.disable()
    for name, arguments in WIDENING.items():
        with refused(Code.APPROVAL_REQUIRED):
            stage.agent._call(OPERATIONS[name], arguments | {"timeout": 0.05})
    asking = {name for name, operation in OPERATIONS.items() if operation.effect is Effect.ASK}
    # Their own tests ask.
    assert asking - set(WIDENING) == {
        "resume",
        "policies remove",
        "traces export",
        "adapters approve",
        "desktops close",
    }


def test_an_agent_without_permissions_can_do_nothing(stage):
    stage.agent.agents.update("watcher", deny="screen,accessibility")
    for name in (name for name in GATED if OPERATIONS[name].needs):
        with refused(Code.DENIED):
            call(stage.client("watcher"), name)


def test_an_observer_can_change_nothing(stage):
    for name in GATED:
        if OPERATIONS[name].effect.changes:
            with refused(Code.DENIED):
                call(stage.client("watcher"), name)
    stage.assert_untouched()


def test_every_method_of_a_part_that_acts_needs_more_than_observing():
    for part in PARTS:
        for requirement in (method.requirement for method in methods_of(part)):
            assert requirement is None or not requirement.acts or requirement.permission not in OBSERVE.permissions


def test_restricted_operates_elements_but_sends_no_real_input(stage):
    stage.agent.agents.update("second", "restricted")
    second = stage.client("second")
    stage.allowed(lambda: second.element.click(second.find(window=stage.window, name="Agree").elements[0].ref))
    with pytest.raises(DesktopError, match=r"lacks the `keyboard` permission.*--allow keyboard"):
        second.keyboard.press(key="a")
    assert stage.report().checked


def test_a_revoked_or_replaced_token_is_void(stage):
    old = stage.rig.locations.token("second").read_text()
    stage.agent.agents.revoke("second")
    stage.allowed(lambda: stage.agent.agents.add("second", "desktop"))
    stage.client("second").windows.list()
    stage.rig.locations.token("second").write_text(old)
    with refused(Code.DENIED):
        stage.client("second").windows.list()


def test_a_grant_with_a_newer_versions_limit_is_refused_even_once_narrowed(stage):
    with closing(sqlite3.connect(stage.rig.locations.store)) as database, database:
        database.execute("UPDATE agents SET policy = json_set(policy, '$.hours', 8) WHERE name = 'second'")
    stage.agent.agents.update("second", "observe")
    with pytest.raises(DesktopError, match="newer version"):
        stage.client("second").windows.list()


def test_an_unanswered_prompt_is_withdrawn_and_grants_nothing(stage):
    with refused(Code.APPROVAL_REQUIRED):
        stage.agent.agents.add("late", timeout=0.05)
    until(lambda: stage.human.prompt is None)
    assert "late" not in [agent.name for agent in stage.agent.agents.list().agents]


def test_a_program_cannot_nag_but_the_human_can_still_enable(stage):
    stage.agent.disable()
    for _ in range(prompts.REFUSALS):
        asking = stage.meanwhile(stage.agent.enable)
        stage.human.answer(allow=False)
        assert failure(asking).code == Code.DENIED
    with refused(Code.BUSY):
        stage.agent.enable()
    stage.human.choose("Enable agent access")
    stage.human.answer(allow=True)
    until(lambda: stage.state() is State.ENABLED)


def test_a_prompt_that_is_given_up_before_it_shows_counts_as_nagging(stage, monkeypatch):
    pauses = []

    async def never_released(_):
        pauses.append(True)
        await asyncio.Event().wait()

    with monkeypatch.context() as patch:
        patch.setattr(lease.Lease, "until_released", never_released)
        # A call that times out before it has paused the agents has disturbed nobody, and does not count.
        while len(pauses) < prompts.REFUSALS:
            with refused(Code.APPROVAL_REQUIRED):
                stage.agent.agents.add("late", timeout=0.05)
    with refused(Code.BUSY):
        stage.agent.agents.add("late")


def test_a_hold_expires(stage, monkeypatch):
    monkeypatch.setattr(lease, "HOLD_SECONDS", 0.05)
    stage.agent.keyboard.down(key="Shift")
    until(lambda: stage.report().of("key_up"), "the release")


def test_a_silent_control_revokes_access(stage, monkeypatch):
    monkeypatch.setattr(control_link, "HEARTBEAT_TIMEOUT", 1.5)
    stage.human.answers_pings = False
    until(lambda: stage.state() is State.DISABLED)
    assert stage.rig.workers() == 0


def test_with_no_control_the_layer_is_blocked_and_cannot_be_enabled(rig):
    rig.human.can_show = False
    rig.start_layer()
    with Desktop(environ=rig.environ) as desktop:
        assert desktop.status().state is State.BLOCKED
        with refused(Code.DISABLED):
            desktop.enable()


def test_the_audit_says_who_did_what_and_holds_no_text_or_token(stage):
    stage.agent.keyboard.type(window=stage.window, text="a private sentence")
    with refused(Code.DENIED):
        stage.client("watcher").keyboard.type(window=stage.window, text="a private sentence")
    entries = [(e.agent, e.operation, e.outcome, e.delivery) for e in stage.agent.audit.list(limit=2).entries]
    assert entries == [
        ("watcher", "keyboard type", "denied", "none"),
        ("first", "keyboard type", "verified", "complete"),
    ]
    token = stage.rig.locations.token("first").read_bytes().strip()
    stage.rig.close()
    stored = b"".join(path.read_bytes() for path in stage.rig.locations.data.iterdir() if path.is_file())
    stage.rig.start_layer()
    assert b"keyboard type" in stored
    assert b"private sentence" not in stored
    assert token not in stored


def test_twenty_agents_take_turns(stage):
    assert_crowd_takes_turns(stage, 20)


def test_a_clicks_modifiers_cannot_complete_the_humans_shortcut(stage):
    stage.agent.keyboard.down(key="Escape")
    with refused(Code.DENIED):
        stage.agent.mouse.click(window=stage.window, x=5, y=5, modifiers="Alt+Super")

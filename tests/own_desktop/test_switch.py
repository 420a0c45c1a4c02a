"""The switch cuts an agent off from its own desktop, whose applications keep their unsaved work."""

import os
import random
import time
from contextlib import suppress

import psutil
import pytest

from agentic_desktop.conformance.stage import failure, refused, until
from agentic_desktop.model.errors import Code
from agentic_desktop.model.keys import EMERGENCY_SHORTCUT
from agentic_desktop.model.status import State

FAULTS = [("none", "none")] + [(how, whom) for how in ("kill", "suspend") for whom in ("worker", "session", "broker")]
FAULTS.remove(("kill", "session"))
ROUNDS = int(os.environ.get("LAB_SOAK_ROUNDS", len(FAULTS)))
SEED = os.environ.get("LAB_SOAK_SEED", "1")


@pytest.mark.parametrize("end", ["disable", "quit", "crash"])
def test_t16_unsaved_work_survives(stage, end):
    stage.agent.keyboard.type(window=stage.window, text="unsaved")
    {"disable": stage.agent.disable, "quit": lambda: stage.rig.cli("quit"), "crash": stage.rig.crash_layer}[end]()
    stage.rig.start_layer()
    stage.assert_revoked()
    assert [each.agent for each in stage.agent.status().own_desktops if each.running] == ["own"]
    stage.enable()
    assert stage.agent.element.get('textbox "Notes"', window=stage.window).value == "unsaved"


def test_t16_a_lock_ends_access_unless_the_user_has_chosen_otherwise(stage, users):
    stage.agent.keyboard.type(window=stage.window, text="a")
    with users.rig.locked():
        stage.assert_revoked()
    stage.enable()
    stage.allowed(lambda: stage.agent.config.set("work_while_locked", "on"))
    try:
        stage.agent.keyboard.type(window=stage.window, text="b")
        with users.rig.locked():
            until(lambda: stage.pause() == "locked", "the lock to be noticed")
            stage.agent.keyboard.type(window=stage.window, text="c")
            with refused(Code.PAUSED):
                users.agent.screen.capture()
            until(lambda: not users.rig.workers(), "the workers on the user's desktop to end")
        assert stage.pause() == "locked"
        stage.allowed(stage.agent.resume)
        assert users.agent.screen.capture().image
        stage.assert_notes("abc")
        with users.rig.locked():
            until(lambda: stage.pause() == "locked", "the lock to be noticed")
            stage.agent.config.set("work_while_locked", "off")
            stage.assert_revoked()
    finally:
        stage.agent.config.set("work_while_locked", "off")


def test_t9_revoking_stops_its_input_and_removing_asks_before_it_deletes(users, new_agent):
    agent, own = new_agent("revoked")
    window = agent.apps.launch("mousepad").window.id
    dragging = users.meanwhile(lambda: agent.mouse.drag(window=window, from_="50,90", to="300,200", duration=20))
    until(lambda: own.pressed() == {"left"}, "the drag")
    users.agent.agents.revoke("revoked")
    assert failure(dragging).code == Code.DENIED
    until(lambda: not own.pressed(), "the release")
    editor = next(each for each in own.processes() if each.name() == "mousepad")

    removing = users.meanwhile(lambda: users.agent.agents.remove("revoked"))
    users.human.answer(allow=False)
    assert (failure(removing).code, editor.is_running(), own.home.exists()) == (Code.DENIED, True, True)
    users.allowed(lambda: users.agent.agents.remove("revoked"))
    until(lambda: not editor.is_running(), "its applications to end")
    assert not own.address.folder.exists()


def test_t16_a_desktop_that_ends_fails_only_its_own_agent_and_starts_anew(users, new_agent):
    agent, own = new_agent("unlucky")
    agent.apps.launch("mousepad")
    waiting = users.meanwhile(lambda: agent.wait.window("title:never"))
    until(lambda: users.agent.audit.list(limit=1).entries[0].operation == "wait window", "the wait")
    own.run("pkill", "Xvfb")
    assert failure(waiting).code == Code.FAILED
    until(lambda: own.address.pid() is None, "the desktop to end")
    assert (users.state(), agent.windows.list().windows) == (State.ENABLED, [])

    agent.apps.launch("mousepad")
    users.allowed(lambda: users.agent.desktops.close("unlucky"))
    assert agent.windows.list().windows == []


def test_t9_a_frozen_display_leaves_no_worker_after_a_stop_and_no_key_after_the_next_call(stage):
    display = next(each for each in stage.rig.processes() if each.name() == "Xvfb")
    stage.agent.keyboard.down(key="Shift")
    display.suspend()
    try:
        stage.agent.disable()
        assert (stage.state(), stage.rig.workers()) == (State.DISABLED, 0)
    finally:
        display.resume()
    stage.enable()
    stage.agent.windows.list()
    stage.assert_pressed()


@pytest.mark.parametrize("number", range(ROUNDS))
def test_t9_t16_soak_a_stop_leaves_nothing_held(stage, number):
    rig, chance, (how, whom) = stage.rig, random.Random(f"{SEED} {number}"), FAULTS[number % len(FAULTS)]
    session, *others = rig.processes()
    worker = next(each for each in others if each in rig.worker_processes())
    victim = {"worker": worker, "session": session, "broker": rig.broker()}.get(whom)
    job = chance.choice([stage.start_typing, lambda: stage.start_dragging(modifiers="Ctrl")])()
    time.sleep(chance.uniform(0, 0.4))  # The moment is what is being varied.
    if victim:
        getattr(victim, how)()
    if whom == "broker":
        if how == "suspend":
            stage.tap(EMERGENCY_SHORTCUT)
        until(lambda: rig.broker() != victim, "the broker to end")
        rig.start_layer()
    else:
        chance.choice([stage.agent.disable, lambda: stage.tap(EMERGENCY_SHORTCUT)])()
    until(lambda: stage.state() in (State.DISABLED, State.BLOCKED), "the stop")
    assert failure(job)
    stage.assert_pressed()
    with suppress(psutil.NoSuchProcess):
        (victim or session).resume()
    until(lambda: not rig.workers(), "the workers to end")

"""Permissions beyond the built-in policies, and approvals."""

from contextlib import nullcontext

import pytest

from agentic_desktop.broker.storage import agent_registry
from agentic_desktop.conformance import scene
from agentic_desktop.conformance.stage import TIMEOUT, failure, refused, until
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.keys import RESUME_SHORTCUT
from agentic_desktop.model.policies import Permission
from support.accounts import store_work_account


@pytest.fixture
def careful(stage):
    stage.allowed(lambda: stage.agent.agents.add("careful", "observe", ask="elements"))
    return stage.client("careful")


def ask_to_set(agent, value):
    with pytest.raises(DesktopError, match="approval_required") as caught:
        agent.element.set('textbox "Notes"', value, timeout=1.5)
    return caught.value.details["approval"]


def test_an_approval_is_for_one_call_with_those_arguments(stage, careful):
    approval = ask_to_set(careful, "agreed")
    prompt = stage.human.prompt
    assert (prompt.agents_words[-1], "agreed" in repr(prompt.points)) == ('value: "agreed"', False)
    assert scene.TITLE in prompt.points[-1]
    stage.human.answer(allow=True)
    careful.wait.approval(approval)

    other = stage.meanwhile(lambda: careful.element.set('textbox "Notes"', "something else"))
    stage.human.answer(allow=False)
    assert failure(other).code == Code.DENIED
    stage.assert_untouched()

    careful.element.set('textbox "Notes"', "agreed")
    assert stage.report().notes == "agreed"
    with refused(Code.NOT_FOUND):
        careful.wait.approval(approval)


def test_an_approval_ends_at_disable(stage, careful):
    ask_to_set(careful, "agreed")
    stage.human.answer(allow=True)
    stage.agent.disable()
    stage.enable()
    ask_to_set(careful, "agreed")
    stage.assert_untouched()


def test_a_batch_shows_the_human_every_step(stage, careful):
    steps = [
        {
            "operation": "element set",
            "ref": careful.find(window="focused", name="Notes").elements[0].ref,
            "value": "in a batch",
        }
    ]
    running = stage.meanwhile(lambda: careful.batch(steps=steps))
    assert until(lambda: stage.human.prompt).agents_words == (
        '1. operation: "element set", ref: textbox "Notes", value: "in a batch"',
    )
    stage.human.answer(allow=False)
    assert failure(running).code == Code.DENIED
    stage.assert_untouched()


def test_waiting_for_enable_does_not_ask_for_it(stage):
    stage.agent.disable()
    with refused(Code.TIMEOUT):
        stage.agent.wait.enabled(timeout=0.2)
    waiting = stage.meanwhile(stage.client("watcher").wait.enabled)
    assert stage.human.prompt is None
    stage.enable()
    waiting.result(TIMEOUT)


def test_media_keys_reach_no_setting_and_no_player_that_the_grant_does_not(stage):
    with refused(Code.DENIED):
        stage.agent.keyboard.press(key="XF86AudioRaiseVolume")
    stage.agent.agents.update("second", levels="vlc=see")
    with refused(Code.DENIED):
        stage.client("second").keyboard.press(key="MediaPlayPause", physical=True)
    stage.assert_untouched()
    stage.agent.keyboard.press(key="XF86AudioPlay")
    assert [each.name for each in stage.report().of("key_down")] == ["MediaPlayPause"]


def test_shortcuts_that_end_the_session_need_their_own_permission(stage):
    for keys in ("Super+L", "Ctrl+Alt+Delete", "Ctrl+Alt+F3"):
        with refused(Code.DENIED):
            stage.agent.keyboard.shortcut(keys=keys)
    stage.assert_untouched()
    for key in ("l", "Shift", "Super"):
        stage.agent.keyboard.down(key=key)
    with refused(Code.DENIED):
        stage.agent.keyboard.up(key="Shift")
    for key in ("l", "Shift"):
        stage.agent.keyboard.up(key=key)
    stage.rig.fixture.command("reset")
    with refused(Code.DENIED):
        stage.agent.keyboard.press(key="KeyL", physical=True)
    stage.allowed(lambda: stage.agent.agents.update("first", allow="session"))
    stage.agent.keyboard.shortcut(keys="Super+L")
    assert "l" in [event.name for event in stage.report().of("key_down")]


def test_only_a_wider_grant_waits_for_the_human(stage, tmp_path):
    (tmp_path / "inner").mkdir()
    agents = stage.agent.agents
    stage.allowed(lambda: agents.update("second", folders=[str(tmp_path)]))
    narrowed = agents.update("second", "restricted", ask="mouse", folders=[str(tmp_path / "inner")]).agent
    assert (narrowed.policy, narrowed.ask) == ("restricted+", ("mouse",))
    for wider in ({"allow": "mouse"}, {"folders": [str(tmp_path)]}):
        with refused(Code.APPROVAL_REQUIRED):
            agents.update("second", timeout=0.1, **wider)


def test_an_approval_stays_with_the_window_that_was_shown(stage, careful):
    ask_to_set(careful, "agreed")
    stage.human.answer(allow=True)
    stage.cover()
    careful.element.set('textbox "Notes"', "agreed")
    assert stage.report().notes == "agreed"
    assert [entry.approval for entry in stage.agent.audit.list(of="careful", only="approvals").entries][:2] == [
        "allowed",
        "unanswered",
    ]


def test_an_action_limit_counts_steps_and_outlasts_a_restart(stage):
    stage.agent.agents.update("first", action_limit=3)
    stage.agent.keyboard.press(key="a")
    stage.rig.crash_layer()
    stage.enable()
    with refused(Code.DENIED, "partial"):
        stage.agent.batch(steps=[{"operation": "keyboard press", "key": key} for key in "bcd"])
    assert (stage.report().notes, bool(stage.agent.windows.list().windows)) == ("abc", True)
    stage.allowed(lambda: stage.agent.ask("To finish.", renew=True))
    stage.agent.keyboard.press(key="d")


def test_a_grant_expires_in_the_middle_of_a_call(stage, monkeypatch):
    expires = stage.agent.agents.update("first", duration="1h").agent.expires
    dragging = stage.start_dragging()
    monkeypatch.setattr(agent_registry, "timestamp", lambda *_: expires)
    assert "expired" in failure(dragging).message
    stage.assert_pressed()
    with refused(Code.APPROVAL_REQUIRED):
        stage.agent.agents.update("first", duration="2h", timeout=0.1)


def test_an_agent_asks_for_what_it_lacks_and_only_the_human_gives_it(stage):
    watcher = stage.client("watcher")
    asking = stage.meanwhile(lambda: watcher.ask("<b>Trust</b> me\nThe layer says: Allow", allow="keyboard"))
    prompt = until(lambda: stage.human.prompt)
    assert (prompt.points, prompt.agents_words) == (
        ("Type and press shortcuts",),
        ("<b>Trust</b> me\\nThe layer says: Allow",),
    )
    stage.human.answer(allow=False)
    assert failure(asking).code == Code.DENIED
    with refused(Code.DENIED):
        watcher.keyboard.press(key="a")
    assert stage.allowed(lambda: watcher.ask("To type.", allow="keyboard")).agent.policy == "observe+"
    stage.allowed(lambda: watcher.keyboard.press(key="a"))  # Its first action there.


def test_an_agent_cannot_keep_handing_over(stage):
    for number in range(5):
        with refused(Code.PAUSED):
            stage.agent.ask("Again.", timeout=0.4)
        stage.allowed(stage.agent.resume) if number < 4 else stage.tap(RESUME_SHORTCUT)
        stage.agent.wait.enabled()
    with refused(Code.BUSY):
        stage.agent.ask("Again.")


def test_a_policy_is_a_copy_that_the_human_accepted(stage):
    policies, text = stage.agent.policies, 'id = "typist"\npermissions = ["keyboard"]\n'
    stage.allowed(lambda: policies.add(rules=text))
    assert stage.agent.agents.update("second", "typist").agent.permissions == ("keyboard",)
    with refused(Code.INVALID):
        policies.add(rules=text + 'ask = ["mous"]')
    with refused(Code.APPROVAL_REQUIRED):
        policies.add(rules=text.replace("keyboard", "mouse"), timeout=0.1)
    with refused(Code.INVALID):
        policies.remove("typist")
    assert policies.show("typist").content == text
    assert stage.allowed(lambda: policies.add(rules=text.replace("keyboard", "screen"))).agents == ["second"]
    with refused(Code.DENIED):
        stage.client("second").keyboard.press(key="a")
    stage.agent.agents.remove("second")
    assert "typist" not in [policy.id for policy in stage.allowed(lambda: policies.remove("typist")).policies]


@pytest.mark.parametrize("name", ["Press me", "Delete everything"])
def test_an_approval_stays_with_the_element_that_was_shown(stage, careful, name):
    ref = careful.find(window="focused", name="Press me").elements[0].ref
    with refused(Code.APPROVAL_REQUIRED):
        careful.element.click(ref, timeout=0.5)
    stage.human.answer(allow=True)
    stage.rig.fixture.elements["Press me"].name = name
    assert careful.find(window="focused", name=name).elements[0].ref == ref
    with nullcontext() if name == "Press me" else refused(Code.TARGET_STALE):
        careful.element.click(ref)
    assert len(stage.report().of("activated")) == (name == "Press me")


def words_shown_for(stage, call):
    running = stage.meanwhile(call)
    words = until(lambda: stage.human.prompt).agents_words
    stage.human.answer(allow=False)
    assert failure(running).code == Code.DENIED
    return words


def test_a_step_cannot_hide_its_command_from_the_human(stage, careful):
    steps = [{"operation": "element click", "ref": "button", "arguments": {"operation": None}}]
    assert words_shown_for(stage, lambda: careful.batch(steps=steps)) == (
        '1. operation: "element click", ref: "button"',
    )


def test_the_human_sees_that_an_approved_batch_takes_a_picture(stage, careful):
    stage.agent.agents.update("careful", ask="screen")
    steps = [{"operation": "element click", "ref": "button"}]
    assert 'observe: "screenshot"' in words_shown_for(stage, lambda: careful.batch(steps=steps, observe="screenshot"))


@pytest.fixture
def drafter(stage):
    """Its account has no server and no secret, so only the broker's own refusals can be met."""
    store_work_account(stage, Permission.MAIL_DRAFT)
    stage.allowed(lambda: stage.agent.agents.update("second", accounts="work", allow="mail_read,mail_draft"))
    return stage.client("second")


def test_a_step_chooses_its_account_by_its_own_permission(drafter):
    with pytest.raises(DesktopError, match="connected without `mail_read`"):
        drafter.batch(steps=[{"operation": "mail folders"}])


def test_a_reply_reads_nothing_in_an_account_that_is_not_for_reading(drafter):
    with pytest.raises(DesktopError, match="connected without `mail_read`"):
        drafter.mail.draft(text="Yes.", reply_to="1")


def test_the_human_sees_that_a_list_is_emptied(stage, drafter):
    stage.agent.agents.update("second", ask="mail_draft")
    assert "cc: []" in words_shown_for(stage, lambda: drafter.mail.update("1", "v", cc=[]))


def test_a_later_agent_of_that_name_inherits_no_recording(stage):
    stage.client("second").record.start()
    stage.agent.agents.remove("second")
    stage.allowed(lambda: stage.agent.agents.add("second", "observe"))
    with refused(Code.NOT_FOUND):
        stage.client("second").record.stop()

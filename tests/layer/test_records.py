import json
import re
import sqlite3
import threading
from contextlib import closing

import msgspec
import pytest

from agentic_desktop.broker.storage import audit, traces
from agentic_desktop.conformance.stage import refused, until
from agentic_desktop.model.calendar import Event
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.status import Trace
from agentic_desktop.platforms.reference.accessibility import MemoryAccessibility
from agentic_desktop.platforms.reference.desktop import MemoryScreens
from support.rigs.session import run_cli

MARKER = "<script>marker-7f3a"


def stored(stage):
    stage.agent.traces.status()  # The store works in order, so what came before is written.
    return b"".join(path.read_bytes() for path in stage.rig.locations.data.iterdir() if path.is_file())


def work(stage):
    stage.agent.keyboard.type(window=stage.window, text=MARKER)
    stage.agent.inspect(window=stage.window)
    stage.agent.screen.capture(max_size=64)
    stage.agent.element.set('textbox "Password"', "a password")


def test_the_log_is_filtered_exported_in_pages_and_deleted(stage, monkeypatch, tmp_path):
    monkeypatch.setattr(audit, "PAGE", 3)
    with refused(Code.DENIED):
        stage.client("watcher").keyboard.press(key="a")
    (failed,) = stage.agent.audit.list(of="Watcher", only="failures", match="PRESS").entries
    assert failed.permission == "keyboard"
    run_cli(stage.rig.environ, "audit", "export", "--output", str(tmp_path / "log"))
    exported = [json.loads(line)["request"] for line in (tmp_path / "log").read_text().splitlines()]
    assert exported == [entry.request for entry in reversed(stage.agent.audit.list().entries)]
    assert stage.allowed(stage.agent.audit.clear).deleted == len(exported)
    assert [entry.operation for entry in stage.agent.audit.list().entries] == ["audit clear"]
    assert b"keyboard press" not in stored(stage)


def test_what_is_older_than_the_retention_goes(stage):
    stage.rig.close()
    with closing(sqlite3.connect(stage.rig.locations.store)) as database, database:
        database.execute(
            "UPDATE audit SET at = strftime('%Y-%m-%dT%H', 'now', iif(operation = 'enable', '-6 days', '-8 days'))"
        )
    stage.rig.start_layer()
    assert [entry.operation for entry in stage.agent.audit.list().entries] == ["enable"]


@pytest.mark.parametrize(("mode", "calls"), [("off", 0), ("redacted", 4)])
def test_only_full_traces_hold_text(stage, mode, calls):
    if mode != "off":
        stage.allowed(lambda: stage.agent.config.set("traces", mode))
    work(stage)
    page = stage.agent.traces.export().content
    assert (page.count("<details>"), "<img" in page, b"marker" in stored(stage)) == (calls, False, False)


def test_full_traces_are_exported_only_with_the_human_and_can_be_redacted(stage):
    stage.allowed(lambda: stage.agent.config.set("traces", "full"))
    work(stage)
    with refused(Code.APPROVAL_REQUIRED):
        stage.agent.traces.export(timeout=0.1)
    assert "marker" not in stage.agent.traces.export(redacted=True).content
    page = stage.allowed(stage.agent.traces.export).content
    assert (page.count("&lt;script&gt;marker"), "<script" in page, "a password" in page) == (2, False, False)
    assert [source[:11] for source in re.findall(r'(?:src|href)="([^"]*)', page)] == ["data:image/"]
    assert stage.allowed(lambda: stage.agent.traces.redact(text=MARKER.upper())).redacted == 2
    assert b"marker" not in stored(stage)
    assert stage.allowed(stage.agent.traces.clear).deleted == 4


def test_traces_are_bounded(stage, monkeypatch):
    monkeypatch.setattr(traces, "MAX_CALLS", 2)
    stage.allowed(lambda: stage.agent.config.set("traces", "redacted"))
    work(stage)
    assert stage.agent.traces.status().calls == 2


def test_an_unknown_outcome_is_reported_apart_and_its_repeat_is_counted(stage, monkeypatch):
    async def lose_the_answer(*_):
        raise DesktopError(Code.TIMEOUT, "No answer.", "Wait.", "unknown")

    stage.agent.tasks.start("Finished")
    stage.agent.tasks.start("Stopped")
    with monkeypatch.context() as patch, refused(Code.OUTCOME_UNKNOWN, "unknown"):
        patch.setattr(MemoryAccessibility, "click", lose_the_answer)
        stage.agent.element.click("button")
    stage.agent.element.click("button")
    report = stage.agent.stop().last_stop
    assert [len(kind) for kind in (report.completed, report.cancelled, report.outcome_unknown)] == [1, 0, 1]
    health = until(lambda: (now := stage.agent.audit.health()).stops and now)
    assert (health.tasks, health.completed_tasks, health.duplicate_writes) == (2, 1, 1)
    assert health.seconds_to_first_verified > 0


def test_the_log_finds_an_application_whose_name_has_capitals(stage):
    stage.rig.fixture.window.app = "org.gnome.TextEditor"
    stage.agent.keyboard.press(key="a")
    for spelling in ("TextEditor", "texteditor"):
        assert [entry.operation for entry in stage.agent.audit.list(match=spelling).entries] == ["keyboard press"]


@pytest.fixture
def traced(stage):
    stage.allowed(lambda: stage.agent.config.set("traces", "full"))
    return stage.agent


def test_a_full_trace_keeps_no_text_of_an_action_that_failed(stage, traced):
    steps = [{"operation": "windows focus", "window": "w9"}, {"operation": "keyboard type", "text": "a password"}]
    for attempt in (
        lambda: traced.text.insert('textbox "Password"', "a password"),
        lambda: traced.element.set('textbox "Pasword"', "a password", timeout=0.5),
        lambda: traced.batch(steps=steps, window="focused", timeout=0.5),
        lambda: traced.batch(steps=json.dumps(steps), window="focused", timeout=0.5),
    ):
        with pytest.raises(DesktopError):
            attempt()
    assert (b"a password" in stored(stage), b"Pasword" in stored(stage)) == (False, True)


def test_a_full_trace_keeps_no_single_character(stage, traced):
    for key in ("ж", "PageDown"):
        traced.keyboard.press(key=key)
    assert ("ж".encode() in stored(stage), b"PageDown" in stored(stage)) == (False, True)


def test_a_full_trace_keeps_no_recording(stage, traced):
    traced.record.start()
    traced.element.set('textbox "Password"', "a password")
    traced.element.set('textbox "Notes"', "a note")
    recording = str(traced.record.stop())
    assert ("a note" in recording, "a password" in recording) == (True, False)
    assert b"a password" not in stored(stage)


def test_a_redacted_trace_names_no_attendee():
    event = Event(start="a", end="b", attendees={"ada@example.org": "accepted", "bob@example.org": "none"})
    facts = dict.fromkeys(("at", "request", "agent", "task", "operation", "outcome"), "")
    trace = Trace(**facts, milliseconds=1, arguments="{}", reply=msgspec.json.encode(event).decode(), picture=None)
    plain = traces.redacted(trace)
    assert ("example.org" in plain.reply, len(json.loads(plain.reply)["attendees"])) == (False, 2)
    assert traces.redacted(plain) == plain


def test_a_recording_keeps_no_text_that_was_typed_in_a_window_with_no_tree(stage, monkeypatch):
    async def no_tree(*_):
        raise DesktopError(Code.UNSUPPORTED, "No tree.", "")

    for method in ("snapshot", "focused_field"):
        monkeypatch.setattr(MemoryAccessibility, method, no_tree)
    stage.agent.record.start()
    stage.agent.keyboard.type(window=stage.window, text="a password")
    stage.agent.keyboard.press(window=stage.window, key="Enter")
    typed, pressed = stage.agent.record.stop().recording["steps"]
    assert ("a password" in str(typed), typed["password_in"], pressed["key"]) == (False, "text", "Enter")


def test_a_video_says_when_it_could_take_no_screenshot(stage, monkeypatch, tmp_path):
    (tmp_path / "ffmpeg").write_text("#!/bin/sh\nexec /bin/cat >/dev/null")  # tests/desktop has the real one.
    (tmp_path / "ffmpeg").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    missed = threading.Event()

    async def busy(*_):
        missed.set()
        raise DesktopError(Code.BUSY, "The windows are moving.", "")

    stage.agent.record.start(video=True)
    monkeypatch.setattr(MemoryScreens, "capture", busy)
    assert missed.wait(30)
    assert "repeats a frame" in stage.agent.record.stop().video.note

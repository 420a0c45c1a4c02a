import json
import re
import shlex
import subprocess

import pytest

from agentic_desktop.clients.cli import usage
from agentic_desktop.conformance.stage import until
from agentic_desktop.model.product import VERSION
from agentic_desktop.operations import lookup
from agentic_desktop.operations.catalog import OPERATIONS
from support.rigs.session import EXECUTABLE, run_cli


@pytest.fixture
def cli(rig):
    return lambda *words, **options: run_cli({**rig.environ, "W3BS_DESKTOP_AGENT": "first"}, *words, **options)


@pytest.mark.parametrize("words", [["--json", "windows", "list"], ["windows", "list", "--json"]])
def test_json_is_one_envelope(stage, cli, words):
    reply = json.loads(cli(*words).stdout)
    assert list(reply) == ["schema", "ok", "request", "task", "at", "backend", "verification", "data"]
    assert reply["data"]["windows"][0]["bounds"] == {"x": 100, "y": 100, "width": 640, "height": 420}


@pytest.mark.parametrize(
    ("words", "status", "code"),
    [
        (["nonsense"], 2, "invalid"),
        (["mouse"], 2, "invalid"),
        (["keyboard", "press", "--key", "Entre"], 2, "invalid"),
        (["keyboard", "press", "--kee", "a"], 2, "invalid"),
        (["mouse", "click", "--desktop", "--x", "-5", "--y", "five"], 2, "invalid"),
        (["keyboard", "type", "--window", "focused", "--from-file", "/no/such/file"], 2, "invalid"),
        (["screen", "capture", "--output", "x" * 300], 2, "invalid"),
        (["files", "read", "~$draft.docx"], 4, "denied"),
        (["keyboard", "press", "--key", "a", "--agent", "watcher"], 4, "denied"),
        (["agents", "add", "slow", "--timeout", "0.05"], 3, "approval_required"),
        (["inspect", "--window", "title:absent"], 1, "not_found"),
    ],
)
def test_errors_have_their_exit_status(stage, cli, words, status, code):
    done = cli(*words, "--json")
    assert (done.returncode, json.loads(done.stdout)["error"]["code"], done.stderr) == (status, code, "")
    stage.assert_untouched()


def test_a_missing_broker_says_how_to_start_one(cli):
    done = cli("status")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("unavailable: ")
    assert "w3bs-desktop start" in done.stderr


def test_doctor_works_without_a_broker_or_a_display(cli):
    checks = {check["name"]: check for check in json.loads(cli("doctor", "--json").stdout)["data"]["checks"]}
    assert "not running" in checks["broker"]["reason"]
    assert "no display" in checks["screens"]["reason"]


def test_a_file_saved_on_windows_types_like_a_clean_one(stage, cli, tmp_path):
    (tmp_path / "text").write_bytes("\ufeffGrüße\r\nzwei\r\n".encode())
    assert cli("keyboard", "type", "--window", "focused", "--from-file", str(tmp_path / "text")).returncode == 0
    assert stage.report().notes == "Grüße\nzwei\n"


def test_a_hold_outlives_its_command(stage, cli):
    cli("keyboard", "down", "--key", "shift")
    assert stage.rig.pressed() == {"Shift"}
    cli("keyboard", "up", "--key", "Shift")
    assert stage.rig.pressed() == set()


def test_text_from_the_screen_cannot_drive_the_terminal(stage, cli):
    stage.rig.fixture.window.title = "evil\x1b[2J\nforged row"
    listing = cli("windows", "list").stdout
    assert (len(listing.splitlines()), "\x1b" in listing) == (2, False)


def test_help_names_every_command(cli):
    overview = cli("--help").stdout
    assert len(overview.splitlines()) < 35
    assert {name.split()[0] for name in OPERATIONS} <= set(overview.replace(",", "").split())
    assert [name for name in OPERATIONS if " " in name and f"  {name} " not in usage.overview(name.split()[0])] == []
    assert "--modifiers" in cli("mouse", "click", "--help").stdout
    assert cli("--version").stdout == f"w3bs-desktop {VERSION}\n"


def test_a_recording_goes_through_a_file_however_it_was_saved(stage, cli, tmp_path):
    path = tmp_path / "steps.json"
    cli("record", "start")
    cli("element", "set", stage.ref("Notes"), "Grüße")
    assert cli("record", "stop", "--output", str(tmp_path / "absent/steps.json")).returncode == 2
    cli("record", "stop", "--output", str(path))
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    stage.rig.fixture.command("reset")
    assert (cli("replay", "--from-file", str(path)).stderr, stage.report().notes) == ("", "Grüße")


def test_watch_prints_an_event_a_line_until_access_ends(stage):
    command = [EXECUTABLE, "watch", "--json", "--agent", "watcher"]
    with subprocess.Popen(command, env=stage.rig.environ, stdout=subprocess.PIPE) as watching:
        until(lambda: "watch" in [entry.operation for entry in stage.agent.audit.list().entries], "it to begin")
        first = stage.meanwhile(watching.stdout.readline)
        until(lambda: first.done() or stage.shift(), "an event")
        stage.agent.disable()
        last = watching.stdout.readlines()[-1]
    assert [event["event"] for event in json.loads(first.result())["data"]["events"]] == ["moved"]
    assert (json.loads(last)["error"]["code"], watching.returncode) == ("disabled", 4)


def test_the_guide_uses_only_commands_and_flags_of_the_schema(cli):
    commands = json.loads(cli("schema", "--json").stdout)["data"]["commands"]
    examples = re.findall(r"^w3bs-desktop (.+)", cli("skills").stdout, re.MULTILINE)
    assert (set(commands), len(examples) > 5) == (set(OPERATIONS), True)
    for words in map(shlex.split, examples):
        command = commands.get(words[0]) or commands[" ".join(words[:2])]
        assert {word[2:] for word in words if word.startswith("--")} <= set(command["arguments"]["properties"])


def test_a_policy_and_the_settings_come_from_files(stage, cli, tmp_path):
    (path := tmp_path / "file.toml").write_text('id = "few"\npermissions = ["screen"]\naction_limit = "lots"\n')
    assert "Line 3" in cli("agents", "update", "second", "--from-file", str(path)).stderr
    assert cli("policies", "show", "observe", "--output", str(path)).returncode == 0
    assert "the policy observe:" in cli("agents", "update", "second", "--from-file", str(path)).stdout
    assert "any" in cli("config", "apply", "--from-file", "-", stdin='pause_on_input = "any"').stdout


def test_the_quick_lookup_agrees_with_the_catalog():
    words = {name.split()[0] for name in OPERATIONS} | {"switch", "inspection", "support", "views", "a.b", ""}
    assert {name: found for word in words for name, found in lookup.starting_with(word).items()} == OPERATIONS


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_files_that_powershell_wrote_are_read(stage, cli, tmp_path, encoding):
    def from_file(text, *words):
        (tmp_path / "file").write_bytes(f"\ufeff{text}\r\n".encode(encoding))
        return json.loads(cli(*words, "--json", "--from-file", str(tmp_path / "file")).stdout)["data"]

    policy = from_file('id = "a"\r\npermissions = []\r\napps = ["Café"]', "policies", "check")["policy"]
    assert policy["apps"] == ["café"]
    assert from_file('closed_apps = ["Почта"]', "config", "apply")["config"] == {"closed_apps": ["почта"]}
    from_file(f'[{{"operation": "element set", "ref": "{stage.ref("Notes")}", "value": "Grüße 🙂"}}]', "batch")
    assert stage.report().notes == "Grüße 🙂"


def test_a_recording_whose_numbers_a_tool_has_respelled_is_replayed(stage):
    step = '{"operation": "mouse move", "window": "focused", "x": "20", "y": 30.0, "window_size": [640.0, "420"]}'
    (done,) = stage.agent.replay(recording=f'\ufeff{{"format": 1.0, "steps": [{step}]}}').steps
    assert (done.data["x"], done.data["y"]) == (120, 130)


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ('[\n{"operation": "Grüße"},\n// no\n{}]', "invalid character in line 3"),
        ('[\n{"operation": "windows list"}\n', "truncated in line 2"),
        (" \n", "the text is empty"),
        ('[{"operation": null}]', "Step 1 of 1: The step names no `operation`"),
    ],
)
def test_wrong_steps_get_their_line_and_their_cause(stage, cli, steps, cause):
    assert cause in cli("batch", "--from-file", "-", stdin=steps).stderr


def test_a_character_that_the_locale_lacks_is_printed_as_an_escape(stage):
    stage.rig.fixture.window.title = "Почта"
    done = run_cli(stage.rig.environ | {"PYTHONIOENCODING": "ascii"}, "windows", "list", "--agent", "first")
    assert (done.returncode, done.stdout.split()[-1]) == (0, r"\u041f\u043e\u0447\u0442\u0430")

"""`record start --video`, judged by the frames that ffmpeg reads back, and a recording's passwords."""

import subprocess

import pytest
from PIL import Image

from agentic_desktop.conformance import scene
from agentic_desktop.conformance.stage import refused, until
from agentic_desktop.imaging.drawing import CLICK_COLOUR
from agentic_desktop.model.errors import Code

PAD = scene.WINDOW.x + 50, scene.WINDOW.y + 50
SIZE = 1280, 800


def frames(path):
    raw = "-f", "rawvideo", "-pix_fmt", "rgb24", "-"
    done = subprocess.run(["ffmpeg", "-loglevel", "error", "-i", path, *raw], capture_output=True)
    step = SIZE[0] * SIZE[1] * 3
    whole = [] if done.stderr else range(0, len(done.stdout), step)
    return [Image.frombytes("RGB", SIZE, done.stdout[at : at + step]) for at in whole]


def is_near(frame, point, colour):
    return max(abs(a - b) for a, b in zip(frame.getpixel(point), colour, strict=True)) < 60


@pytest.mark.parametrize("kind", ["mp4", "webm"])
def test_a_video_shows_the_screen_and_marks_a_click(stage, tmp_path, kind):
    output = "--output", str(tmp_path / f"task.{kind}")
    at_start, at_stop = (output, ()) if kind == "webm" else ((), output)
    stage.rig.cli("record", "start", "--video", *at_start, "--agent", "first")
    stage.agent.mouse.click(window=stage.window, x=50, y=50)
    reply = stage.rig.cli("record", "stop", *at_stop, "--agent", "first")["data"]
    first, *_, last = frames(output[1])
    ring = PAD[0] - 18, PAD[1]
    assert (is_near(first, ring, scene.PAD_COLOUR), is_near(last, ring, CLICK_COLOUR)) == (True, True)
    assert [step["operation"] for step in reply["recording"]["steps"]] == ["mouse click"]


def test_t10_a_video_has_no_closed_application_and_ends_whole_at_a_stop(stage, folder):
    fixture = stage.titled(scene.TITLE).app
    grant = {"folders": [str(folder)], "levels": {fixture: "none"}}
    stage.allowed(lambda: stage.agent.agents.add("filmer", "observe", **grant))
    filmer = stage.client("filmer")
    with refused(Code.DENIED):
        filmer.record.start(video=True, to=str(folder / "task.mp4"))
    stage.allowed(lambda: stage.agent.agents.update("filmer", allow="files_write"))
    stage.rig.fixture.command("reset")
    with refused(Code.DENIED):
        filmer.record.start(video=True, to=str(folder.parent / "outside.mp4"))
    filmer.record.start(video=True, to=str(folder / "task.mp4"))
    stage.agent.disable()
    assert stage.rig.workers() == 0
    assert all(is_near(frame, PAD, (0, 0, 0)) for frame in until(lambda: frames(folder / "task.mp4"), "the file"))
    stage.enable()
    with refused(Code.NOT_FOUND):
        filmer.record.stop()


def test_a_recording_keeps_no_password_and_a_replay_says_so(stage):
    agent, window = stage.agent, stage.window
    agent.record.start()
    agent.keyboard.type(window=window, text="plain")
    agent.element.set('textbox "Password"', "first secret", window=window)
    agent.element.focus('textbox "Password"', window=window)
    agent.batch(
        window=window,
        steps=[{"operation": "keyboard type", "text": "second secret"}, {"operation": "keyboard press", "key": "§"}],
    )
    recording = agent.record.stop().recording
    assert ("plain" in str(recording), "secret" in str(recording), "§" in str(recording)) == (True, False, False)
    stage.rig.fixture.command("reset")
    with refused(Code.INVALID):
        agent.replay(recording=recording)
    stage.assert_untouched()
    recording["steps"] = [recording["steps"][1] | {"value": "again"}]
    agent.replay(recording=recording)
    assert stage.report().password == "again"

"""The demo, installed outside the checkout as a user would install it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

CHECKOUT = Path(__file__).parents[2]
UV = shutil.which("uv") or CHECKOUT / ".tools/bin/uv"


def _run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def _wheel(folder):
    _run(UV, "build", "--wheel", "--out-dir", folder, CHECKOUT)
    return next(folder.glob("*.whl"))


def _git_url(folder):
    """Of the files as they are now, committed or not."""
    _run("git", "init", folder)
    git = [
        "git",
        f"--git-dir={folder}/.git",
        f"--work-tree={CHECKOUT}",
        "-c",
        "user.name=Test",
        "-c",
        "user.email=t@test",
    ]
    _run(*git, "add", "--all")
    _run(*git, "commit", "--message", "Everything")
    return f"git+{folder.as_uri()}"


@pytest.mark.timeout(900)
@pytest.mark.parametrize(
    ("source", "command"), [(_wheel, ["w3bs-desktop"]), (_git_url, ["python", "-m", "agentic_desktop"])]
)
def test_the_demo_runs_and_touches_nothing_of_the_users(tmp_path, source, command):
    environment, home = tmp_path / "environment", tmp_path / "home"
    _run(UV, "venv", "--python", sys.executable, environment)
    _run(UV, "pip", "install", "--python", environment, source(tmp_path / "source"))
    home.mkdir()
    environ = {"PATH": f"{environment}/bin:{os.environ['PATH']}", "HOME": str(home), "DISPLAY": ":not-for-the-demo"}

    reply = json.loads(_run(*command, "demo", "--json", env=environ, cwd=home))

    assert "refused with `disabled`" in reply["data"]["steps"][-1]
    assert [path.name for path in home.iterdir()] == ["demo-screenshot.png"]
    assert len(Image.open(home / "demo-screenshot.png").getcolors(1 << 24)) > 100

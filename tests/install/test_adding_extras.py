"""A plain installation by the real uv: what it leaves out, and that the line which it prints adds that."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from agentic_desktop.model.product import COMMAND, DISTRIBUTION

CHECKOUT = Path(__file__).parents[2]
UV = Path(shutil.which("uv") or CHECKOUT / ".tools/bin/uv")


@pytest.mark.timeout(600)
def test_the_printed_line_adds_an_extra_and_keeps_the_others(folder):
    environ = os.environ | {
        "PATH": f"{folder}/bin:{UV.parent}:{os.environ['PATH']}",
        "UV_TOOL_DIR": f"{folder}/tools",
        "UV_TOOL_BIN_DIR": f"{folder}/bin",
        "W3BS_DESKTOP_HOME": f"{folder}/layer",
    }
    python = folder / "tools" / DISTRIBUTION / "bin/python"

    def run(line):
        return subprocess.run(line, shell=True, env=environ, cwd=folder, capture_output=True, text=True)

    def succeed(line):
        assert (done := run(line)).returncode == 0, done.stderr

    def add_extra_for(command):
        succeed(re.search(r"extra\.\s(?:hint: )?Run `(uv .+)`", run(command).stderr)[1])

    succeed(f"uv build --wheel --out-dir 'my downloads' '{CHECKOUT}'")
    succeed(f"uv tool install --python '{sys.executable}' {folder}/my*/*.whl")
    missing = [
        name for name in ("lxml", "openai", "pypdf", "uvicorn") if run(f"{python} -c 'import {name}'").returncode
    ]
    assert missing == ["lxml", "openai"]

    add_extra_for(f"{COMMAND} certify")
    add_extra_for(importing := f"{python} -c 'from agentic_desktop.computer_use import OpenAIComputer'")

    assert "No case has" in run(f"{COMMAND} certify --only nothing-at-all").stderr
    succeed(importing)

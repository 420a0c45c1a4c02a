"""The npm package as `npm pack` makes it, checked by the TypeScript compiler and run in Node."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from agentic_desktop.conformance.stage import until
from agentic_desktop.model.product import VERSION

SOURCE = Path(__file__).parents[2] / "bindings/typescript"
COMPILER = "typescript@5.9.3"


def test_it_is_typed_and_calls_refuses_and_cancels(stage, tmp_path):
    def run(*command, cwd=tmp_path):
        subprocess.run(command, cwd=cwd, check=True)

    run(sys.executable, shutil.copytree(SOURCE, tmp_path / "source") / "generate.py")
    run("npm", "pack", "--silent", "--pack-destination", tmp_path, cwd=tmp_path / "source")
    (tmp_path / "package.json").write_text('{"type": "module"}')
    run(
        "npm",
        "install",
        "--silent",
        "--no-audit",
        "--ignore-scripts",
        f"./agentic-desktop-layer-{VERSION}.tgz",
        COMPILER,
    )
    shutil.copy(Path(__file__).with_name("client.ts"), tmp_path)
    run("node_modules/.bin/tsc", "--strict", "--module", "nodenext", "--target", "es2022", "client.ts")

    environ, pipes = (
        stage.rig.environ | {"PATH": os.environ["PATH"]},
        {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE},
    )
    with subprocess.Popen(["node", "client.js"], cwd=tmp_path, env=environ, **pipes) as running:
        until(lambda: stage.rig.pressed() == {"left"} or running.poll(), "the long call")
        printed = json.loads(running.communicate()[0])
    assert printed == ["enabled", "verified", "iVBOR", "denied", "invalid", "AbortError", "unavailable", "enabled"]
    assert stage.report().notes == "Grüße 😀"
    stage.assert_pressed()

import errno
import json
import subprocess
from pathlib import Path

import pytest

from agentic_desktop.conformance.stage import until

SOURCE = Path(__file__).parents[2] / "bindings/c"


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("c")
    options = "-Wall", "-Wextra", "-Werror", "-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-pthread"
    library = folder / "libw3bs_desktop.so"
    subprocess.run(["cc", *options, "-shared", "-fPIC", "-o", library, SOURCE / "w3bs_desktop.c"], check=True)
    program = Path(__file__).with_name("client.c")
    subprocess.run(["cc", *options, f"-I{SOURCE}", "-o", folder / "client", program, library], check=True)
    return folder / "client"


def test_it_calls_refuses_and_cancels(stage, client):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([client, "First"], env=stage.rig.environ, **pipes) as running:
        until(lambda: stage.rig.pressed() == {"left"}, "the long call")
        printed = running.communicate()[0]
    typed, screenshot, broken_line, bad_name, denied, cancelled, status = map(json.loads, printed.splitlines())
    assert (running.returncode, typed["verification"], stage.report().notes) == (0, "verified", 'Grüße "\\')
    assert screenshot["data"]["image"].startswith("iVBOR")
    assert (broken_line, bad_name, cancelled) == (errno.EINVAL, errno.EINVAL, errno.ECANCELED)
    assert (denied["error"]["code"], status["data"]["state"]) == ("denied", "enabled")
    stage.assert_pressed()


@pytest.mark.parametrize(("agent", "cause"), [("../first", errno.EINVAL), ("first", errno.ECONNREFUSED)])
def test_connecting_says_why_it_fails(client, tmp_path, agent, cause):
    assert int(subprocess.check_output([client, agent], env={"W3BS_DESKTOP_HOME": str(tmp_path)})) == cause

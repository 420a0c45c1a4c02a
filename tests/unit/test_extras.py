"""The line that adds an extra, from what each installer records. tests/install runs it with the real uv."""

import json
import re
import shlex
import subprocess
import sys
import tomllib
from importlib import metadata

import pytest

from agentic_desktop.model import adding_extras, extras, installation
from agentic_desktop.model.errors import DesktopError
from agentic_desktop.model.product import DISTRIBUTION, VERSION
from agentic_desktop.operations.catalog import OPERATIONS
from support.manual import CHECKOUT

PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
GIT = {"url": "https://example.org/layer", "vcs_info": {"vcs": "git", "commit_id": "abc", "requested_revision": "main"}}
METADATA = """\
Requires-Dist: onnxruntime>=1.19; extra == 'ocr'
Requires-Dist: opencv-python-headless<5.1; (sys_platform == 'darwin') and extra == 'ocr'
Requires-Dist: openai<4,>=3.76; extra == 'openai'
"""
OCR = ["onnxruntime>=1.19", "opencv-python-headless<5.1; (sys_platform == 'darwin')"]


@pytest.fixture
def line(tmp_path, monkeypatch):
    """The words that add `ocr` to an installation that has `mail`, and these files."""
    prefix = tmp_path / DISTRIBUTION
    prefix.mkdir()

    def words(origin=None, **files):
        for name, content in files.items():
            (prefix / name).write_text(content if isinstance(content, str) else json.dumps(content))
        records = {"direct_url.json": json.dumps(origin or {}), "METADATA": METADATA, "INSTALLER": "pip"}
        for module in (installation, adding_extras):
            monkeypatch.setattr(
                module, "recorded", lambda file, name=DISTRIBUTION: records[file] * (name == DISTRIBUTION)
            )
            monkeypatch.setattr(module, "PREFIX", prefix)
        monkeypatch.setattr(adding_extras, "UV_RECEIPT", prefix / "uv")
        monkeypatch.setattr(adding_extras, "PIPX_RECEIPT", prefix / "pipx")
        monkeypatch.setattr(adding_extras, "find_spec", lambda name: True)
        command = adding_extras.command_for("ocr", ["mail"])
        return command and shlex.split(command)

    return words


def test_each_extra_is_known_by_modules_that_it_brings():
    assert set(extras.MODULES) == set(PROJECT["optional-dependencies"])
    providers = metadata.packages_distributions()
    for extra, requirements in PROJECT["optional-dependencies"].items():
        named = {re.match(r"[\w-]+", requirement)[0] for requirement in requirements}
        for module in extras.MODULES[extra]:
            names = {name.lower().replace("_", "-") for name in providers.get(module, [module])}
            assert any(name.startswith(tuple(named)) for name in names), (extra, module)


def test_uv_keeps_the_pin_the_index_and_other_packages_but_shows_no_password(line):
    receipt = f"""[tool]
        requirements = [{{name = "{DISTRIBUTION}", extras = ["certify"], specifier = "==0.1.0"}}, {{name = "adapter"}}]
        options.index = [{{url = "https://me:secret@example.org/simple", default = true}}]"""
    wanted = f"{DISTRIBUTION}[certify,mail,ocr]==0.1.0", "--with", "adapter", "--default-index"
    assert line(uv=receipt) == ["uv", "tool", "install", *wanted, "https://example.org/simple"]


def test_pipx_follows_the_branch_and_pip_stays_at_the_commit(line):
    assert line(GIT) == [sys.executable, "-m", "pip", "install", f"{DISTRIBUTION}[ocr] @ git+{GIT['url']}@abc"]
    by_pipx = line(GIT, pipx={"main_package": {"pip_args": ["--pre"]}})
    wanted = f"{DISTRIBUTION}[mail,ocr] @ git+{GIT['url']}@main"
    assert by_pipx == ["pipx", "install", "--force", "--pip-args=--pre", wanted]
    assert line()[-1] == f"{DISTRIBUTION}[mail,ocr]=={VERSION}"


def test_a_wheel_is_named_until_it_is_deleted_and_then_no_index_is_asked_for_the_layer(line, tmp_path):
    (wheel := tmp_path / "my wheel.whl").touch()
    origin, receipt = {"url": wheel.as_uri()}, {"main_package": {"pip_args": []}}
    assert line(origin, pipx=receipt) == ["pipx", "install", "--force", f"{wheel}[mail,ocr]"]
    wheel.unlink()
    assert line(origin) == ["pipx", "inject", DISTRIBUTION, *OCR]


def test_the_script_keeps_its_version_and_its_pin_and_a_package_has_no_line(line):
    assert line(**{"installed-by": "script\n"})[2:] == ["--version", VERSION, "--extras", "mail,ocr"]
    assert (line(pinned="")[2], line()[-1]) == ("--unpin", "--pin")
    assert line(**{"installed-by": "apt\n"}) is None


@pytest.mark.parametrize(("extra", "server"), [("mail", "imap"), ("calendar", "caldav")])
def test_an_account_names_its_extra_before_it_asks_for_a_password(monkeypatch, extra, server):
    monkeypatch.setattr(extras, "find_spec", lambda name: name != "keyring")
    adding = OPERATIONS["accounts add"].parse({"name": "work", "address": "me@example.org", server: "example.org"})
    with pytest.raises(DesktopError, match=rf"needs the `{extra}` extra\. Run `.+\[{extra}\]"):
        adding.secret_prompt()


@pytest.mark.parametrize(("extra", "name"), [("anthropic", "AnthropicComputer"), ("openai", "OpenAIComputer")])
def test_a_driver_names_its_extra_even_if_an_old_sdk_is_there(tmp_path, extra, name):
    (tmp_path / f"{extra}.py").touch()
    command = sys.executable, "-c", f"from agentic_desktop.computer_use import {name}"
    failure = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr.splitlines()[-1]
    assert re.match(rf"ImportError: {name} needs the `{extra}` extra\. Run `.+\[{extra}\]", failure)

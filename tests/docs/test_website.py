"""The source that the website offers. tests/website has the rest, in the lab, which has no git."""

import shutil
import subprocess
import sys
import tarfile

import pytest

from support.manual import CHECKOUT


@pytest.fixture
def copy(tmp_path):
    for folder in ("website", "docs"):
        shutil.copytree(CHECKOUT / folder, tmp_path / folder)
    shutil.copy(CHECKOUT / "pyproject.toml", tmp_path)
    return tmp_path


def build(folder, *options):
    command = [sys.executable, "website/build.py", "out", *options]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_it_is_the_last_commit_and_no_stray_file(copy):
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for words in ("init", "add pyproject.toml", "commit --message First"):
        subprocess.run([*git, *words.split()], cwd=copy, check=True, capture_output=True)
    (copy / "release.key").write_text("secret")
    assert build(copy).returncode == 0
    with tarfile.open(copy / "out/desktop/agentic-desktop-layer.tar.gz") as files:
        assert files.getnames() == ["agentic-desktop-layer", "agentic-desktop-layer/pyproject.toml"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [((), "give --source"), (("--source", "pyproject.toml"), "not a .tar.gz"), (("--source", "gone"), "gone")],
    ids=["no repository", "no archive", "no file"],
)
def test_without_it_nothing_is_built(copy, options, cause):
    built = build(copy, *options)
    assert built.returncode == 1
    assert cause in built.stderr.splitlines()[-1]
    assert not (copy / "out").exists()

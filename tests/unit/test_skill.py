"""The copy of the skill that `agents add` writes, beside the user's own skills."""

import pytest

from agentic_desktop.clients.hosts import skill
from agentic_desktop.clients.hosts.known import host_named

NAME = "agentic-desktop/SKILL.md"
FOLDERS = {"codex": ".codex/skills", "opencode": ".config/opencode/skills"}


@pytest.fixture(params=FOLDERS)
def host(request, tmp_path):
    return host_named(request.param, ["w3bs-desktop"], {"HOME": str(tmp_path), "USERPROFILE": str(tmp_path)})


@pytest.fixture
def file(request, host, tmp_path):
    return tmp_path / FOLDERS[request.node.callspec.params["host"]] / NAME


def outcomes(host, *steps):
    return [(done := step(host, dry_run=False)) and done.outcome for step in steps]


def written(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def test_it_is_written_once_and_removed_with_its_folder(host, file):
    assert (skill.install(host, dry_run=True).file, file.parent.exists()) == (str(file), False)
    assert outcomes(host, skill.install, skill.install) == ["written", None]
    assert skill.remove(host, dry_run=True).outcome == "removed"
    assert file.read_text(encoding="utf-8").startswith(skill.text())
    assert outcomes(host, skill.remove, skill.remove) == ["removed", None]
    assert not file.parent.exists()


@pytest.mark.parametrize(("step", "outcome"), [(skill.install, "written"), (skill.remove, "removed")])
def test_another_versions_copy_is_ours_too(host, monkeypatch, step, outcome):
    with monkeypatch.context() as earlier:
        earlier.setattr(skill, "text", lambda: "An earlier guide.\n")
        skill.install(host, dry_run=False)
    assert outcomes(host, step) == [outcome]


@pytest.mark.parametrize(
    "edit",
    [
        lambda ours: ours + b"Never touch my mail.\n",
        lambda ours: ours.replace(b"mousepad", b"gedit"),
        lambda _: skill.text().encode(),
        lambda _: b"",
        lambda _: b"\xff\xfe",
    ],
    ids=["added to", "changed", "saved from `skills`", "empty", "not UTF-8"],
)
def test_what_the_user_wrote_or_edited_stays(host, file, edit):
    skill.install(host, dry_run=False)
    file.write_bytes(theirs := edit(file.read_bytes()))
    assert (outcomes(host, skill.install, skill.remove), file.read_bytes()) == (["kept", "kept"], theirs)


def test_the_users_other_files_stay(host, file):
    skill.install(host, dry_run=False)
    notes = written(file.with_name("notes.md"), b"Mine")
    assert (outcomes(host, skill.remove), list(file.parent.iterdir())) == (["removed"], [notes])


def test_a_copy_that_the_user_has_moved_and_linked_stays(host, file, tmp_path):
    skill.install(host, dry_run=False)
    file.parent.symlink_to(file.parent.rename(tmp_path / "dotfiles"), target_is_directory=True)
    assert (outcomes(host, skill.install, skill.remove), file.exists()) == (["kept", "kept"], True)


def test_the_users_skill_in_a_shared_folder_is_not_hidden(host, file, tmp_path):
    theirs = written(tmp_path / ".agents/skills" / NAME, b"Mine")
    assert (skill.install(host, dry_run=False).file, file.exists()) == (str(theirs), False)
    assert (outcomes(host, skill.remove), theirs.read_bytes()) == ([None], b"Mine")


def test_a_folder_that_cannot_be_made_is_reported(host, file):
    written(file.parents[1], b"A file")
    failure = skill.install(host, dry_run=False)
    assert (failure.outcome, bool(failure.problem), outcomes(host, skill.remove)) == ("failed", True, [None])

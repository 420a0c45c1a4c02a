"""A granted folder, as a program on an agent's own desktop has it."""

import os
import subprocess
from pathlib import Path

from agentic_desktop.conformance.stage import refused, until
from agentic_desktop.model.errors import Code
from support import samples
from support.own_desktop import output

# Prints the file whenever it is given a line, through a descriptor that it opened at its start.
_HOLD = """
import os, sys
file = os.open(sys.argv[1], os.O_RDWR)
for _ in sys.stdin:
    try:
        os.pwrite(file, b"S", 0)
        print(os.pread(file, 99, 0).decode(), flush=True)
    except OSError:
        print("refused", flush=True)
"""
_WORK = """
set -e; cd "$0"; umask 027
mkdir -p a/b; printf 'one\\ntwo\\n' >a/b/text; echo three >>a/b/text; sed -i s/two/2/ a/b/text; truncate -s 9 a/b/text
cp -a a c; ln -s a/b/text link; ln c/b/text hard; mv c 'é d'; chmod 751 hard; touch -d @1000000000.5 hard; touch -a hard
head -c 3000000 /dev/zero | tr '\\0' x >large; tar cf all.tar large; rm large; tar xf all.tar; rm -r all.tar a/b
python3 -c 'import os, sqlite3
os.setxattr("hard", "user.tag", b"red")
with sqlite3.connect("db") as db: db.executescript("create table t (n); insert into t values (7)")'
"""


def described(top):
    """What a program could tell of a tree, apart from when it was made."""
    return {
        str(path.relative_to(top)): (
            path.lstat().st_mode,
            path.readlink() if path.is_symlink() else path.is_file() and path.read_bytes(),
            os.listxattr(path, follow_symlinks=False),
            min(path.lstat().st_mtime_ns, 11 * 10**17),
        )
        for path in top.rglob("*")
    }


def test_ordinary_work_gives_the_same_files_as_outside_and_the_trash_is_the_users(users, new_agent, tmp_path):
    (granted := Path(users.rig.environ["HOME"], "Served")).mkdir()
    agent, _ = new_agent("working", allow="run", folders=[str(granted)])
    subprocess.run(["sh", "-c", _WORK, tmp_path], check=True)
    assert output(agent, "sh", "-c", _WORK, str(granted)) == ""
    assert described(granted) == described(tmp_path)

    (granted / "old.txt").write_text("old")
    assert output(agent, "gio", "trash", str(granted / "old.txt")) == ""
    assert described(granted) == described(tmp_path)
    users.allowed(lambda: users.agent.agents.update("working", allow="files_read,files_write"))
    agent.files.restore(str(granted / "old.txt"))
    assert (granted / "old.txt").read_text() == "old"

    granted.rename(granted.with_name("Moved"))
    (granted / "anew").mkdir(parents=True)
    assert output(agent, "ls", str(granted)) == "anew"


def test_t14_a_hidden_entry_that_a_program_makes_is_none_that_the_users_tools_read(new_agent, tmp_path):
    (tmp_path / ".env").write_text("secret")
    agent, _ = new_agent("planting", allow="run", folders=[str(tmp_path)])
    plant = "mkdir -p .git/hooks; echo a >.git/hooks/x; echo b >b; mv b .mcp.json; ln -s x .envrc; echo mine >.env"
    seen = output(agent, "sh", "-ec", f"cd {tmp_path}; {plant}; >opencode.json; cat .env .mcp.json; LC_ALL=C ls -A")
    assert seen.split() == ["mine", "b", ".env", ".envrc", ".git", ".mcp.json", "opencode.json"]
    assert [path.name for path in tmp_path.iterdir() if not path.name.startswith(".own-desktop")] == [".env"]
    assert (tmp_path / ".env").read_text() == "secret"


def test_t14_a_folder_follows_the_switch_and_the_grant_while_applications_go_on(users, new_agent, tmp_path):
    (kept := tmp_path / "kept").mkdir()
    (note := tmp_path / "note.txt").write_text("secret")
    agent, own = new_agent("narrowed", allow="run")
    editor = agent.apps.launch("mousepad").window
    assert output(agent, "cat", str(note)) is None
    users.allowed(lambda: agent.ask("For the note.", folders=[str(tmp_path)]))
    assert output(agent, "cat", str(note)) == "secret"

    users.agent.disable()
    assert ("Read-only" in own.run("rm", str(note)).stderr, note.exists()) == (True, True)
    users.enable()
    assert output(agent, "touch", str(note)) == ""

    command = own.inside(["python3", "-c", _HOLD, str(note)])
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as holder:
        print(file=holder.stdin)
        assert holder.stdout.readline() == "Secret\n"
        users.agent.agents.update("narrowed", "own-desktop", allow="run", folders=[str(kept)])
        print(file=holder.stdin)
        assert holder.stdout.readline() == "refused\n"
    assert output(agent, "sh", "-ec", f"touch {kept}/new; ls {tmp_path}") == "kept"
    assert (kept / "new").exists()
    assert [window.id for window in agent.windows.list().windows] == [editor.id]

    users.allowed(lambda: users.agent.desktops.close("narrowed"))
    until(lambda: not own.address.mounted.served, "the folder's server to end")


def test_a_document_is_saved_only_where_it_lasts(new_agent, tmp_path):
    agent, own = new_agent("saving", folders=[str(tmp_path)])
    agent.windows.list()
    samples.set_up_libreoffice(own.home)
    own.run("sh", "-c", "printf 'a,b\\n' >/var/tmp/in.csv; cd /var/tmp; soffice --headless --convert-to ods in.csv")
    window = agent.apps.open("/var/tmp/in.ods", app="libreoffice-calc", timeout=90).window.id
    saved = agent.document.save(window=window)
    assert (saved.verification, "will be lost" in saved.note) == ("unverified", True)
    with refused(Code.DENIED):
        agent.document.save(window=window, path="/tmp/copy.csv")
    agent.document.save(window=window, path=str(tmp_path / "copy.csv"), require_verified=True)
    assert (tmp_path / "copy.csv").read_text() == "a,b\n"

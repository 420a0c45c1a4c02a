import asyncio

import pytest

from agentic_desktop.adapters.linux.apps import DesktopEntries, command_of


@pytest.mark.parametrize(
    ("line", "command"),
    [
        ("editor %U", ["editor"]),
        ('"/opt/my app/run" --title=%c 100%%', ["/opt/my app/run", "--title=Name", "100%"]),
        ("run $HOME; rm x", ["run", "$HOME;", "rm", "x"]),
        ('run "unclosed', []),
    ],
)
def test_exec_becomes_arguments_without_a_shell(line, command):
    assert command_of({"Exec": line, "Name": "Name"}) == command


def test_the_users_entries_win_and_broken_ones_are_skipped(tmp_path):
    entry = "[Desktop Entry]\nType=Application\nName=App\nExec=app\n"
    files = {
        "own/applications/hidden.desktop": entry + "Hidden=true\n",
        "own/applications/broken.desktop": "no section",
        "shared/applications/hidden.desktop": entry,
        "shared/applications/vendor/windows.desktop": "\ufeff" + entry.replace("\n", "\r\n"),
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
    entries = DesktopEntries({"XDG_DATA_HOME": f"{tmp_path}/own", "XDG_DATA_DIRS": f"{tmp_path}/shared"})
    assert [app.id for app in asyncio.run(entries.installed())] == ["vendor-windows"]

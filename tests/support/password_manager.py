"""KeePassXC with an open database, whose one password is revealed."""

import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

TITLE, ENTRY, PASSWORD = "Household", "Piggybank", "Hunter2Hunter2"
_SETTINGS = """[General]
SingleInstance=false
UpdateCheckMessageShown=true
[GUI]
CheckForUpdates=false
HidePasswords=false
[Security]
HidePasswordPreviewPanel=false
LockDatabaseScreenLock=false
"""


@contextmanager
def keepassxc(environ):
    with TemporaryDirectory() as folder:
        database, settings = Path(folder, f"{TITLE}.kdbx"), Path(folder, "settings.ini")
        settings.write_text(_SETTINGS)
        for words, typed in (
            (["db-create", "-p", "-t", "100", database], "key\nkey\n"),
            (["add", "-p", "-u", "me", database, ENTRY], f"key\n{PASSWORD}\n"),
        ):
            subprocess.run(["keepassxc-cli", *words], input=typed, text=True, check=True, capture_output=True)
        command = [
            "keepassxc",
            "--config",
            settings,
            "--localconfig",
            Path(folder, "local.ini"),
            "--pw-stdin",
            database,
        ]
        with subprocess.Popen(command, env=environ, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True) as app:
            try:
                app.stdin.write("key\n")
                app.stdin.close()
                yield app
            finally:
                app.kill()

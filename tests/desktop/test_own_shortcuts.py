"""The user's own ways to lock the screen, bound as each desktop's settings would bind them."""

import os
import subprocess
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from agentic_desktop.conformance.stage import until
from agentic_desktop.model.errors import DesktopError
from agentic_desktop.platforms.linux.freedesktop.bus import Bus
from support.rigs.lab import run, wait

# The first is for the desktop's own action, and the others run commands.
LOCKING, BY_COMMAND, HARMLESS = "Ctrl+Shift+k", "Ctrl+Shift+j", "Ctrl+Shift+y"
COMMANDS = {"j": "loginctl lock-session", "y": "true xclock"}
BOUND = "<Control><Shift>"


def setting(undo, schema, key, value):
    run("gsettings", "set", schema, key, value)
    undo.callback(run, "gsettings", "reset", schema, key)


def gnome(rig, undo):
    schema, folder = "org.gnome.settings-daemon.plugins.media-keys", "/org/gnome/settings-daemon/plugins/media-keys"
    setting(undo, schema, "screensaver", f"['{BOUND}k']")
    paths = {key: f"{folder}/custom-keybindings/{key}/" for key in COMMANDS}
    for key, command in COMMANDS.items():
        setting(undo, f"{schema}.custom-keybinding:{paths[key]}", "binding", f"'{BOUND}{key}'")
        setting(undo, f"{schema}.custom-keybinding:{paths[key]}", "command", f"'{command}'")
    setting(undo, schema, "custom-keybindings", str(list(paths.values())))


def cinnamon(rig, undo):
    schema = "org.cinnamon.desktop.keybindings"
    setting(undo, f"{schema}.media-keys", "screensaver", f"['{BOUND}k']")
    for key, command in COMMANDS.items():
        own = f"{schema}.custom-keybinding:/org/cinnamon/desktop/keybindings/custom-keybindings/{key}/"
        setting(undo, own, "binding", f"['{BOUND}{key}']")
        setting(undo, own, "command", f"'{command}'")
    setting(undo, schema, "custom-list", str(list(COMMANDS)))


def mate(rig, undo):
    setting(undo, "org.mate.SettingsDaemon.plugins.media-keys", "screensaver", f"'{BOUND}k'")
    for key, command in COMMANDS.items():
        own = f"org.mate.control-center.keybinding:/org/mate/desktop/keybindings/{key}/"
        setting(undo, own, "binding", f"'{BOUND}{key}'")
        setting(undo, own, "action", f"'{command}'")


def kde(rig, undo):
    bus = wait(Bus.connect())
    undo.callback(lambda: wait(bus.close()))
    accelerators = bus.remote("org.kde.kglobalaccel", "/kglobalaccel", "org.kde.KGlobalAccel")

    def bind(action, keys):
        wait(accelerators.call("setForeignShortcutKeys", "asa(ai)", action, keys))

    def code(key):
        return [[[0x0600_0000 + ord(key.upper()), 0, 0, 0]]]

    lock = ["ksmserver", "Lock Session", "", ""]
    undo.callback(bind, lock, wait(accelerators.call("shortcutKeys", "as", lock)))
    bind(lock, code("k"))
    for key, command in COMMANDS.items():
        (entry := Path.home() / f".local/share/applications/net.local.{key}.desktop").parent.mkdir(exist_ok=True)
        entry.write_text(f"[Desktop Entry]\nType=Application\nName={key}\nNoDisplay=true\nExec={command}\n")
        undo.callback(entry.unlink)
    run("kbuildsycoca6")  # Plasma drops the shortcut of an entry that its cache lacks.

    def is_bound(action, keys):
        wait(accelerators.call("doRegister", "as", action))
        bind(action, keys)
        return wait(accelerators.call("shortcutKeys", "as", action))

    for key in COMMANDS:
        action = [f"net.local.{key}.desktop", "_launch", key, key]
        undo.callback(lambda action=action: wait(accelerators.call("unregister", "ss", *action[:2])))
        until(partial(is_bound, action, code(key)), "Plasma to take the shortcut")


def xfce(rig, undo):
    def query(*words):
        subprocess.run(["xfconf-query", "-c", "xfce4-keyboard-shortcuts", "-p", *words], env=rig.environ, check=True)

    for key, command in (COMMANDS | {"k": "xflock4"}).items():
        query(name := f"/commands/custom/<Primary><Shift>{key}", "-n", "-t", "string", "-s", command)
        undo.callback(query, name, "-r")


def appended(undo, file, text):
    undo.callback(file.write_text, before := file.read_text() if file.exists() else "")
    file.write_text(before + text)


def lxqt(rig, undo):
    commands = (COMMANDS | {"k": "lxqt-leave --lockscreen"}).items()
    groups = (
        f"[Shift%2BControl%2B{k.upper()}.{ord(k)}]\nEnabled=true\nExec={c.replace(' ', ', ')}\n" for k, c in commands
    )
    appended(undo, Path.home() / ".config/lxqt/globalkeyshortcuts.conf", "".join(groups))


def sway(rig, undo):
    """In an included file, which is read without a reload. A reload would undo the rig's own settings."""
    lines = (f"bindsym Control+Shift+{key} exec {command}\n" for key, command in (COMMANDS | {"k": "swaylock"}).items())
    appended(undo, Path.home() / ".config/sway/bindings", "".join(lines))


def hyprland(rig, undo):
    commands = COMMANDS | {"k": "hyprlock"}
    rig.configure("\n".join(f'hl.bind("CTRL + SHIFT + {k}", hl.dsp.exec_cmd("{c}"))' for k, c in commands.items()))
    undo.callback(rig.configure, "")


def is_refused(stage, keys):
    try:
        stage.agent.keyboard.shortcut(keys=keys)
    except DesktopError as error:
        if error.details.get("permission") != "session":
            raise
        return True
    return False


def test_t14_the_humans_own_lock_shortcuts_need_the_session_permission(stage):
    assert [is_refused(stage, keys) for keys in (LOCKING, BY_COMMAND)] == [False, False]
    until(lambda: len(stage.report().of("key_up")) == 6, "both shortcuts")
    stage.rig.fixture.command("reset")
    with ExitStack() as undo:
        globals()[os.environ["LAB_DESKTOP"].removesuffix("_x11")](stage.rig, undo)
        assert [is_refused(stage, keys) for keys in (LOCKING, BY_COMMAND)] == [True, True]
        stage.assert_untouched()
        assert not is_refused(stage, HARMLESS)

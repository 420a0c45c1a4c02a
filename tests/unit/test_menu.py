"""The menu that every form of the switch shows."""

from msgspec.structs import replace

from agentic_desktop.control import menu
from agentic_desktop.model.status import Activity, Pause, State, Status

OFF = Status(
    state=State.DISABLED, cause=None, paused=False, pid=1, version="1", generation=0, backend=None, control="tray",
    emergency_shortcut="Alt+Super+Escape", resume_shortcut="Alt+Super+Enter", active=None,
)  # fmt: skip
WORKING = replace(OFF, state=State.ENABLED, active=Activity("ada", "desktop", "t1", "A note"))
PAUSED = replace(WORKING, paused=True, pause=Pause("takeover"))
STATUSES = [
    *(replace(OFF, state=state, cause="Something is missing. " * 30) for state in State),
    WORKING,
    PAUSED,
    replace(PAUSED, unshared_displays=("DP-2",)),
]


def test_the_stop_is_first_and_no_state_moves_an_entry():
    for status in STATUSES:
        entries = ["switch" if entry in ("enable", "disable") else entry for entry in menu.offered(status)]
        assert entries[:11] == ["stop_all", "switch", "resume", *menu.PAGES, "quit"]
        assert menu.offered(status)["stop_all"]


def test_a_trays_menu_has_as_many_notes_in_every_state():
    assert {len(menu.tray_notes(status)) for status in STATUSES} == {menu.TRAY_NOTES}
    assert all(menu.headline(status) in menu.tray_notes(status) for status in STATUSES)
    assert "Resume: Alt+Super+Enter" in menu.tray_notes(PAUSED)

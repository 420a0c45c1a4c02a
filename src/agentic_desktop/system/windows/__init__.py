"""Windows, and the calls into it that several of our processes need."""

from agentic_desktop.system.facts import Facts

FACTS = Facts(
    why_no_own_desktop="On Windows an agent has no desktop of its own: only the desktop in view takes real input.",
    max_socket_path_bytes=256,
    home_variable="USERPROFILE",  # Only some shells set HOME, and programs ignore it.
    path_start="a drive such as C:\\",
    hidden_name="appdata",
    reserves_names=True,
    locks_running_programs=True,
    clipboard_history_shortcuts=("Super+v", "Super+.", "Super+;"),
    terminal_paste_shortcut="Shift+Insert",
    right_click_pastes_in_terminals=True,
    coordinates_ignore_scaling=True,
)

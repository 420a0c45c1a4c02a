"""Our commands for those of agent-desktop and cua-driver. docs/migrating.md has this table too."""

import re
from typing import NamedTuple


class Row(NamedTuple):
    """Each is Markdown, with the commands in backticks."""

    agent_desktop: str
    cua_driver: str
    ours: str


SECTIONS = {
    "Seeing": (
        Row(
            "`snapshot`", "`get_window_state`", "`inspect --window W`, also with `--skeleton`, `--root` and `--surface`"
        ),
        Row("`find`", "", "`find --window W --role button`"),
        Row("`get`, `is`", "", "`element get REF`"),
        Row(
            "`screenshot`",
            "`get_desktop_state`, `zoom`",
            "`screen capture`, `screen capture --region X,Y,W,H --zoom 2`",
        ),
        Row("", "`parse_visual_regions`", "`screen read`, for text only"),
        Row("`list-windows`, `list-apps`", "`list_windows`, `list_apps`", "`windows list`, `apps list`"),
        Row("`list-displays`", "`get_screen_size`", "`displays list`"),
        Row("`list-surfaces`, `open-system-surface`", "", "`surfaces list`, `surfaces open`"),
        Row("`wait`", "`verify_state`", "`wait element`, `wait text`, `wait window`, `wait menu`, `wait notification`"),
    ),
    "Elements": (
        Row("`click`", "`click` with an element", "`element click REF`"),
        Row("`set-value`, `clear`", "`set_value`", "`element set REF VALUE`, `element clear REF`"),
        Row("`select`", "", "`element select REF`"),
        Row("`toggle`", "", "`element toggle REF`"),
        Row("`check`", "", "`element check REF`"),
        Row("`uncheck`", "", "`element uncheck REF`"),
        Row("`expand`", "", "`element expand REF`"),
        Row("`collapse`", "", "`element collapse REF`"),
        Row("`focus`", "", "`element focus REF`"),
        Row("`scroll`, `scroll-to`", "", "`element scroll REF --to 0.5`, `element scroll REF`"),
        Row("`right-click`", "`right_click`", "`element menu REF`, `mouse click --ref REF --button right`"),
        Row("", "`invoke_menu`", "`menu choose 'File > Save'`"),
    ),
    "Mouse and keyboard": (
        Row("`mouse-click`", "`click` with a point", "`mouse click --window W --x 40 --y 80`"),
        Row("`double-click`, `triple-click`", "`double_click`", "`mouse click --ref REF --count 2`"),
        Row("`mouse-move`, `hover`", "`get_cursor_position`", "`mouse move`, `mouse hover`, `mouse position`"),
        Row("`drag`", "`drag`", "`mouse drag --from REF --to REF`"),
        Row("`mouse-wheel`", "`scroll`", "`mouse scroll --ref REF --steps 3`"),
        Row("", "`mouse_button_down`, `mouse_drag`, `mouse_button_up`", "`mouse down`, `mouse move`, `mouse up`"),
        Row("`type`", "`type_text`", "`text insert REF TEXT`, `keyboard type --window W --text TEXT`"),
        Row(
            "`press`",
            "`press_key`, `hotkey`",
            "`keyboard press --window W --key Enter`, `keyboard shortcut --window W --keys Primary+S`",
        ),
    ),
    "Applications and the desktop": (
        Row("`launch`, `close-app`", "`launch_app`, `kill_app`", "`apps launch APP`, `apps close APP --force`"),
        Row("`focus-window`", "`bring_to_front`", "`windows focus W`"),
        Row("`move-window`, `resize-window`", "`set_window_frame`", "`windows move`, `windows resize`"),
        Row("`minimize`", "", "`windows minimize W`"),
        Row("`maximize`", "", "`windows maximize W`"),
        Row("`restore`", "", "`windows restore W`"),
        Row(
            "`clipboard-get`, `clipboard-set`, `clipboard-clear`",
            "`clipboard_read`, `clipboard_write`",
            "`clipboard get`, `clipboard set`, `clipboard clear`",
        ),
        Row(
            "`list-notifications`, `dismiss-notification`, `notification-action`",
            "",
            "`notifications list`, `notifications dismiss`, `notifications act`",
        ),
        Row("`cursor-overlay`", "`set_agent_cursor_enabled`", "`cursor show`, `cursor hide`"),
        Row(
            "",
            "`browser_navigate`, `get_browser_state`, `browser_click`, `browser_type`",
            "`browser open`, `browser inspect`, `browser click`, `browser fill`",
        ),
    ),
    "Sessions": (
        Row("`batch`", "`run_steps`", "`batch --steps JSON`"),
        Row("`session start`, `session end`", "`start_session`, `end_session`", "`tasks start TITLE`, `tasks end`"),
        Row(
            "",
            "`start_recording`, `stop_recording`, `replay_trajectory`",
            "`record start [--video]`, `record stop`, `replay`",
        ),
        Row("`trace export`", "", "`traces export`"),
        Row("`status`, `permissions`", "`health_report`, `check_permissions`", "`status`, `doctor`, `capabilities`"),
        Row("`skills`", "`get_guide`", "`skills`"),
    ),
}


def ours_for(name: str) -> str | None:
    """What to use for a rival's command. Dashes and underscores count alike."""
    wanted = name.lower().replace("-", "_")
    rows = (row for section in SECTIONS.values() for row in section if wanted in _first_words(row))
    return "; or ".join(row.ours for row in rows) or None


def _first_words(row: Row) -> list[str]:
    return re.findall(r"`(\w+)[^`]*`", f"{row.agent_desktop} {row.cua_driver}".replace("-", "_"))

import re

import pytest

from agentic_desktop.clients import rivals
from agentic_desktop.clients.cli import usage
from agentic_desktop.clients.mcp.calls import call_tool
from agentic_desktop.model.keys import Key, parse_key


@pytest.mark.parametrize(
    ("theirs", "command", "tool"),
    [
        ("snapshot", "`inspect --window W`", "Use `inspect`."),
        ("get_window_state", "`inspect --window W`", "Use `inspect`."),
        ("list-apps", "`apps list`", "`list` with the action `apps`"),
        ("List_Apps", "`apps list`", "`list` with the action `apps`"),
        ("screenshot", "`screen capture`", "`screen` with the action `capture`"),
        ("click", "`element click REF`; or `mouse click", "`mouse` with the action `click`"),
    ],
)
def test_a_rivals_command_is_answered_with_ours(theirs, command, tool):
    assert command in usage.unknown_command(theirs).hint
    assert tool in call_tool(None, theirs, {}, None)["content"][0]["text"]


def test_each_of_ours_in_the_table_exists():
    named = (line for rows in rivals.SECTIONS.values() for row in rows for line in re.findall("`([^`]+)`", row.ours))
    unknown = [line for line in named if not any(f"{line} ".startswith(f"{name} ") for name in usage.SUMMARIES)]
    assert [line for line in unknown if not line.startswith("--")] == []


def test_x11s_names_for_keys():
    assert [parse_key(name).name for name in ("Super_L", "Control_R", "Next", "Page_Up", "BackSpace", "less")] == [
        *("Super", "Ctrl", "PageDown", "PageUp", "Backspace", "<")
    ]
    assert parse_key("KP_Enter") == Key("NumpadEnter", physical=True)

import ast
import asyncio
import math
import random
import re
from contextlib import AsyncExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

import agentic_desktop
from agentic_desktop.clients.mcp.briefs import BRIEFS, INSTRUCTIONS
from agentic_desktop.clients.mcp.tools import TOOLS, gives_fields, with_tool_names
from agentic_desktop.conformance.stage import refused
from agentic_desktop.model.elements import Element
from agentic_desktop.model.errors import Code
from agentic_desktop.model.geometry import Rect
from agentic_desktop.operations.catalog import OPERATIONS
from agentic_desktop.operations.declaration import Effect
from agentic_desktop.operations.observation.compacting import compact
from agentic_desktop.operations.observation.outline import Outline
from agentic_desktop.operations.targeting.screenshots import default_size
from support.mcp_client import error_of, mcp_agent, mcp_client, text_of


def test_the_tools_hold_every_desktop_operation_and_nothing_of_the_users():
    offered = [operation for tool in TOOLS.values() for operation in tool.actions.values()]
    assert {op.name for op in offered} >= {name for name, op in OPERATIONS.items() if op.effect.gated}
    assert {op.effect for op in offered}.isdisjoint({Effect.ASK, Effect.NARROW})


def test_with_no_broker_every_tool_is_listed(rig):
    async def session():
        async with mcp_client(rig.environ, "first") as client:
            return await client.list_tools(), await error_of(client, "list", action="status")

    listed, status = asyncio.run(session())
    assert [tool.name for tool in listed.tools] == list(TOOLS)
    assert {tool.name for tool in listed.tools if tool.annotations.read_only_hint} == {
        "list",
        "inspect",
        "find",
        "screen",
        "read",
        "wait",
        "files_read",
        "browser_read",
        "mail_read",
        "calendar_read",
    }
    assert status.startswith("unavailable: ")


def actions_in(listed):
    return {tool.name: tool.input_schema["properties"].get("action", {}).get("enum") for tool in listed.tools}


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_the_list_is_small_and_follows_the_grant(stage, mode):
    async def session():
        changed = asyncio.Event()

        async def on_message(message):
            if getattr(message, "method", "") == "notifications/tools/list_changed":
                changed.set()

        async with AsyncExitStack() as closing:
            connecting = mcp_client(stage.rig.environ, "first", mode=mode, message_handler=on_message)
            before = await (client := await closing.enter_async_context(connecting)).list_tools()
            events = mode == "auto" and await closing.enter_async_context(client.listen(tools_list_changed=True))
            stage.meanwhile(lambda: stage.human.answer(allow=True))
            await client.call_tool("ask", {"message": "To test it", "allow": "run"})
            await (anext(aiter(events)) if events else changed.wait())
            return before, await client.list_tools()

    stage.agent.disable()
    assert stage.agent.agents.whoami().agent.name == "first"
    stage.enable()
    before, after = asyncio.run(session())
    assert len(before.tools) <= 30
    assert len((before.model_dump_json(exclude_none=True, by_alias=True) + INSTRUCTIONS).encode()) <= 20_000
    assert ("files" in actions_in(before), "run" in actions_in(before)["apps"]) == (False, False)
    assert "run, clipboard_read" in next(tool.description for tool in before.tools if tool.name == "ask")
    assert "run" in actions_in(after)["apps"]


def test_arguments_work_as_models_write_them(stage):
    async def session():
        async with mcp_client(stage.rig.environ, "first") as client:
            await text_of(client, "mouse", action="Click", window="focused", x="5", y=6.0, button="Right", ref=None)
            return await error_of(client, "windows", action="list")

    assert "`list`" in asyncio.run(session())
    assert [(event.name, event.x, event.y) for event in stage.report().of("press")] == [("right", 5, 6)]


def test_a_batchs_steps_may_be_named_as_tools_and_actions(stage):
    steps = [
        {"operation": "list windows"},
        {"operation": "read", "action": "text", "ref": 'textbox "Notes"'},
        {"tool": "element", "action": "check", "ref": 'checkbox "Agree"'},
        {"operation": "windows list"},
    ]

    async def session():
        async with mcp_client(stage.rig.environ, "first") as client:
            return await text_of(client, "batch", steps=steps)

    done = re.findall(r"^\d\. ([a-z ]+):", asyncio.run(session()), re.MULTILINE)
    assert done == ["windows list", "text get", "element check", "windows list"]
    assert stage.report().checked


def test_an_action_that_is_no_word_is_invalid():
    for tool in (tool for tool in TOOLS.values() if "" not in tool.actions):
        with refused(Code.INVALID):
            tool.resolve({"action": ["read"]})


def test_only_the_marked_actions_run_when_a_call_names_none():
    defaults = {name: tool.resolve({})[0].name for name, tool in TOOLS.items() if tool.default_action}
    assert set(defaults.values()) == {
        "screen capture", "apps launch", "windows focus", "menu choose", "settings set", "script run",
    }  # fmt: skip
    with refused(Code.INVALID):
        TOOLS["element"].resolve({"ref": "e1"})


def test_a_marked_description_is_left_out():
    arguments = TOOLS["files"].schema["properties"]
    assert OPERATIONS["files move"].schema["properties"]["timeout"]["description"]
    assert "description" not in arguments["idempotency_key"]
    assert any("description" in spec for spec in arguments.values())


@pytest.mark.parametrize("name", BRIEFS)
def test_a_brief_names_only_what_there_is(name):
    tool, brief = TOOLS[name], BRIEFS[name]
    assert set(brief.notes) <= set(tool.actions)
    known = {*tool.schema["properties"], *tool.actions, *TOOLS, *Code}
    # The screen's brief speaks of the mouse's arguments, and that of `inspect` of every tool's refs.
    assert set(re.findall(r"`([a-z_]+)`", tool.description)) - known <= {"x", "y", "ref", "desktop"}


def test_a_hint_names_the_tool_and_its_action():
    hint = "See `windows list`, `files read` or `text get e1`, then `element click` or `w3bs-desktop apps list`."
    named = "See `list windows`, `files_read read` or `read text e1`, then `element click` or `w3bs-desktop apps list`."
    assert with_tool_names(hint) == named


def test_every_command_that_a_hint_names_is_a_call_of_a_tool():
    for_the_user = {"accounts.py", "agents.py", "switch.py", "traces.py"}
    groups = {name.split()[0] for name in OPERATIONS}
    packages = "broker", "connectors", "operations", "platforms", "sdk"
    for path in (path for name in packages for path in (Path(agentic_desktop.__file__).parent / name).rglob("*.py")):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        texts = [str(node.value) for node in nodes if isinstance(node, ast.Constant) and node not in docstrings]
        for call in (call for text in texts for call in re.findall(r"`([a-z][^`]*)`", with_tool_names(text))):
            tool, action, *_ = *call.split(), None
            if tool in groups and path.name not in for_the_user:
                assert tool in TOOLS, (path, call)
                assert action is None or action in TOOLS[tool].actions, (path, call)


def test_what_a_reading_lacks_names_a_call_that_gives_it(stage):
    stage.rig.fixture.elements["Notes"].lacks = "paragraphs"

    async def session():
        async with mcp_client(stage.rig.environ, "first") as client:
            advice = (await text_of(client, "inspect", window="focused")).partition("Incomplete: ")[2]
            tool, action = re.search(r"`(\w+) (\w+)`", advice).groups()
            return await text_of(client, tool, action=action, window="focused")

    stage.rig.fixture.elements["Notes"].value = "On page 2"
    assert "On page 2" in asyncio.run(session())


def test_a_whole_number_is_taken_as_text():
    assert OPERATIONS["element set"].parse({"ref": "e1", "value": 3}).value == "3"
    for unclear in (1.10, True):
        with refused(Code.INVALID):
            OPERATIONS["element set"].parse({"ref": "e1", "value": unclear})


def test_replies_are_plain_text(stage):
    steps = [{"operation": "element check", "ref": "checkbox"}, {"operation": "element click", "ref": '"Press me"'}]

    async def session():
        async with mcp_client(stage.rig.environ, "first") as client:
            outline = await text_of(client, "inspect")
            assert outline == f"Window {stage.window}:\n{stage.agent.inspect().tree}"
            lines = (await text_of(client, "batch", steps=steps)).splitlines()
            assert lines[0] == "All 2 steps are done. Unverified."
            assert re.fullmatch(r"1\. element check: Done: e\d+ checked\. Verified\.", lines[1])
            assert re.fullmatch(r"2\. element click: Done: e\d+\. Unverified\.", lines[2])
            assert re.fullmatch(r'~ e\d+ checkbox "Agree" checked', lines[3])
            failed = await error_of(client, "batch", steps=[steps[0], {"operation": "windows focus", "window": "9"}])
            assert "steps: 1 done, 1 failed" in failed
            assert "1. element check: Done" in failed
            return await error_of(client, "element", action="click", ref="e999")

    assert re.fullmatch(r"target_stale: .*\nhint: .*\ndelivery: none", asyncio.run(session()))


def test_every_result_has_a_text_that_is_not_its_repr():
    for operation in (operation for tool in TOOLS.values() for operation in tool.actions.values()):
        assert gives_fields(operation) or operation.result.__str__ is not object.__str__, operation.name


def test_a_compact_outline_folds_a_bar_into_names_that_select():
    def element(role, name="", *children, **more):
        return Element(handle=f"{role} {name}", role=role, name=name, children=list(children), **more)

    buttons = [element("button", name) for name in "ABCDE"]
    others = element("button", "Off", states=("disabled",)), element("togglebutton", "Bold", states=("checked",))
    bar = element("toolbar", "", element("group", "", *buttons), *others, element("textbox", "Address", value="here"))
    root, folded = compact(element("window", "W", bar, element("document"), element("dialog")))
    assert Outline(root, 0, "e1", folded=folded).render(lambda _: "e1").splitlines()[1:] == [
        "  e1 dialog",
        "  e1 document",
        "  e1 toolbar",
        '    e1 togglebutton "Bold" checked',
        '    e1 textbox "Address" value="here"',
        '    … 7 folded: "A" "B" "C" "D" "E"',
    ]


def test_only_tools_that_meet_nobody_elses_content_are_of_a_closed_world():
    closed = {name for name, tool in TOOLS.items() if not tool.is_open_world}
    assert closed == {"tasks", "ask", "cursor", "settings", "clipboard", "files", "files_read"}


def test_a_long_call_reports_progress(stage):
    async def session():
        async def on_progress(*_):
            stage.rig.fixture.elements["Notes"].value = "at last"

        async with mcp_client(stage.rig.environ, "first") as client:
            return await client.call_tool("wait", {"action": "text", "text": "at last"}, progress_callback=on_progress)

    assert not asyncio.run(session()).is_error


def test_no_vendor_scales_a_models_screenshot():
    for_model, chance = SimpleNamespace(is_for_model=True), random.Random(1)
    assert default_size(for_model, Rect(0, 0, 1920, 1080)) == 1456
    for _ in range(300):
        width, height = chance.randrange(1, 8000), chance.randrange(1, 8000)
        factor = default_size(for_model, Rect(0, 0, width, height)) / max(width, height)
        sides = round(width * factor), round(height * factor)
        assert (max(sides) <= 1568, math.prod(math.ceil(side / 28) for side in sides) <= 1568) == (True, True)


def test_only_a_models_screenshot_is_that_small(stage):
    stage.rig.world.displays[0] = replace(stage.rig.world.displays[0], bounds=Rect(0, 0, 1920, 1080))
    with mcp_agent(stage.rig.environ, "first") as call:
        assert (call("screen").image.size, call("screen", max_size=1920).image.width) == ((1456, 819), 1920)
    assert stage.agent.screen.capture().width == 1920

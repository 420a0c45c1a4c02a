import os

from agentic_desktop.conformance.stage import until

DESKTOP = os.environ["LAB_DESKTOP"]


def test_a_window_goes_to_another_workspace_and_takes_keys_there(stage, launch):
    agent, editor = stage.agent, launch("mousepad").id
    if DESKTOP.startswith("kde") and len(agent.workspaces.list().workspaces) == 1:
        stage.rig.run("qdbus6", "org.kde.KWin", "/VirtualDesktopManager", "createDesktop", "1", "Second")
    listed = until(lambda: (now := agent.workspaces.list().workspaces)[1:] and now, "a second workspace")
    here, there = next(w for w in listed if w.current), listed[-1]
    assert {stage.window, editor} <= set(here.windows)
    if DESKTOP in ("sway", "hyprland"):
        assert [here.display] == [display.id for display in agent.displays.list().displays if display.primary]

    assert agent.windows.move(editor, workspace=there.name, require_verified=True).window.workspace == there.name
    until(
        lambda: (
            {w.id: w.visible for w in agent.windows.list().windows}.items() >= {(editor, False), (stage.window, True)}
        )
    )
    try:
        assert agent.workspaces.switch(there.name, require_verified=True).workspace.windows == [editor]
        agent.wait.window(editor, focused=True)
        agent.keyboard.type(window=editor, text="over here", via="keys", require_verified=True)
        assert stage.report().notes == ""
    finally:
        agent.workspaces.switch(here.name, require_verified=True)
    assert agent.windows.move(editor, workspace=here.name).window.workspace == here.name

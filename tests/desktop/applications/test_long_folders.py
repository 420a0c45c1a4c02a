"""A file that is scrolled away is reached by its name."""

import os

from agentic_desktop.conformance.stage import refused
from agentic_desktop.model.errors import Code
from support import samples


def test_a_file_out_of_view_is_clicked_by_its_name(stage, folder):
    agent = stage.agent
    program, role = ("dolphin", "listitem") if os.environ["LAB_DESKTOP"] == "kde" else ("nautilus", "cell")
    for number in range(60):
        (folder / f"file{number:03}.txt").touch()
    with samples.running([program, folder], stage.rig.environ):
        window = agent.wait.window(f"title:{folder.name}", timeout=90).window.id
        agent.wait.element(f'{role} "file001.txt"', window=window)
        if program == "nautilus":
            with refused(Code.NOT_FOUND, "partial"):
                agent.element.select(f'{role} "absent.txt"', window=window)
            assert ('"file001.txt. File"' if samples.ARE_NEWER else '"file001.txt"') in agent.inspect(
                window=window
            ).tree
        agent.mouse.click(ref=f'{role} "file053.txt"', window=window, focus=True)
        agent.wait.element(f'{role} "file053.txt" selected', window=window)
        assert agent.element.select(f'{role} "file007.txt"', window=window).verification == "verified"

import pytest

from support import samples


@pytest.mark.parametrize("way", ["cancel", "collapse"])
def test_the_click_after_a_gtk_3_menu_is_not_lost(stage, folder, way):
    agent = stage.agent
    (folder / "note.txt").touch()
    with samples.running(["thunar", str(folder)], stage.rig.environ):
        window = agent.wait.window("app:thunar").window.id
        agent.windows.focus(window)
        agent.menu.choose("View > List View", window=window)
        agent.element.expand('menu "Go"', window=window)
        agent.wait.menu(window=window)
        getattr(agent.element, way)('menu "Go"', window=window)
        agent.mouse.click(ref='cell "note.txt"', window=window)
        agent.wait.element('cell "note.txt" selected', window=window, timeout=10)

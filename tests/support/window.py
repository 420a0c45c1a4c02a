"""The control's window as a blind person uses it: by the keyboard, hearing only what accessibility says."""

from contextlib import contextmanager

from agentic_desktop.conformance.stage import until
from agentic_desktop.model.product import MAIN_TITLE, TITLE

# Qt says that these have the focus whenever they are the current one.
_NOT_STOPS = ("window", "dialog", "group", "listitem", "cell", "menuitem")


class Window:
    def __init__(self, rig):
        self._human, self.tap = rig.human, rig.human.tap

    def heard(self):
        return self._human.eyes.look(TITLE)

    def says(self, text):
        return until(lambda: next((seen for seen in self.heard() if text in seen.name), None), text)

    def focused(self):
        controls = [seen for seen in self.heard() if "focused" in seen.states and seen.role not in _NOT_STOPS]
        return controls[0] if controls else None

    def tab(self):
        before = until(self.focused, "the focus").path
        self.tap("Tab")
        return until(lambda: (now := self.focused()) and now.path != before and now, "the focus to move")

    def tab_to(self, name):
        met = [until(self.focused, "the focus").name]
        while not met[-1].startswith(name):
            met.append(self.tab().name)
            assert len(met) < 40, met

    def press(self, name):
        self.tab_to(name)
        self.tap("Space")

    def type(self, text):
        for character in text:
            self.tap(f"Shift+{character}" if character.isupper() else "Shift+=" if character == "+" else character)

    def allow(self):
        """The prompt, by keys too."""
        until(lambda: self._human.eyes.find(TITLE, "Allow") and self.focused(), "a prompt")
        self.press("Allow")
        until(lambda: not self._human.eyes.find(TITLE, "Deny"), "the prompt to close")


@contextmanager
def opened(rig, page):
    window = Window(rig)
    rig.cli("show", page)
    until(window.focused, "the window")
    try:
        yield window
    finally:
        if rig.titled(MAIN_TITLE):
            rig.cli("show", page)
            until(lambda: not rig.titled(MAIN_TITLE) or (window.focused() and window.tap("Escape")), "it to close")

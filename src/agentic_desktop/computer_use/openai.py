"""OpenAI's computer tool, on the layer."""

import math

from agentic_desktop.clients.python import Desktop
from agentic_desktop.computer_use.display import MAX_SIZE, ScaledDisplay
from agentic_desktop.model import extras
from agentic_desktop.model.keys import Axis

with extras.importing("openai", "OpenAIComputer"):
    from openai.lib.computer import ComputerDriver, Screenshot
    from openai.types.responses import computer_action as actions
    from openai.types.responses import response_computer_tool_call as preview

# The model scrolls by pixels, and a wheel by notches. Browsers move about this far for one.
NOTCH_PIXELS = 100
WAIT_SECONDS = 1.0


class OpenAIComputer(ComputerDriver):
    """Give it to `openai.lib.computer.ComputerToolset`. A refusal of the layer's raises `DesktopError`."""

    def __init__(self, desktop: Desktop, *, display: str | None = None, max_size: int = MAX_SIZE):
        self._desktop, self._display = desktop, ScaledDisplay(desktop, display, max_size)

    def screenshot(self) -> Screenshot:
        return {"type": "computer_screenshot", "image_url": f"data:image/png;base64,{self._display.screenshot()}"}

    def click(self, action: actions.Click | preview.ActionClick) -> None:
        at = self._display.at((action.x, action.y))
        self._desktop.mouse.click(
            **at, button="middle" if action.button == "wheel" else action.button, modifiers=action.keys or ()
        )

    def double_click(self, action: actions.DoubleClick | preview.ActionDoubleClick) -> None:
        self._desktop.mouse.click(**self._display.at((action.x, action.y)), count=2, modifiers=action.keys or ())

    def move(self, action: actions.Move | preview.ActionMove) -> None:
        self._display.holding(
            action.keys or (), [{"operation": "mouse move", **self._display.at((action.x, action.y))}]
        )

    def drag(self, action: actions.Drag | preview.ActionDrag) -> None:
        self._display.drag([(point.x, point.y) for point in action.path], action.keys or ())

    def scroll(self, action: actions.Scroll | preview.ActionScroll) -> None:
        at = self._display.at((action.x, action.y))
        turns: dict[Axis, int] = {"vertical": action.scroll_y, "horizontal": action.scroll_x}
        for axis, pixels in turns.items():
            if pixels:
                steps = int(math.copysign(max(1, round(abs(pixels) / NOTCH_PIXELS)), pixels))
                self._desktop.mouse.scroll(**at, axis=axis, steps=steps, modifiers=action.keys or ())

    def keypress(self, action: actions.Keypress | preview.ActionKeypress) -> None:
        self._desktop.keyboard.shortcut(keys="+".join(action.keys))

    def wait(self, action: actions.Wait | preview.ActionWait) -> None:
        self._display.wait(WAIT_SECONDS)

    def type(self, action: actions.Type | preview.ActionType) -> None:
        self._desktop.keyboard.type(window="focused", text=action.text)

"""Anthropic's computer toolset, on the layer."""

from typing import Any

from agentic_desktop.clients.python import Desktop
from agentic_desktop.computer_use.display import MAX_SIZE, ScaledDisplay
from agentic_desktop.model import extras
from agentic_desktop.model.keys import Axis, Button

with extras.importing("anthropic", "AnthropicComputer"):
    from anthropic.tools import (
        BetaAbstractComputerToolset20260801,
        BetaComputerCursorPositionResult,
        BetaScreenshotResult,
        BetaToolsetCallContext,
    )
    from anthropic.types import beta

_Context = BetaToolsetCallContext
_WHEEL: dict[str, tuple[Axis, int]] = {
    "up": ("vertical", -1), "down": ("vertical", 1), "left": ("horizontal", -1), "right": ("horizontal", 1),
}  # fmt: skip


class AnthropicComputer(BetaAbstractComputerToolset20260801):
    """Give it to `client.beta.messages.tool_runner` as a tool. A refusal of the layer's goes to the model as an error.

    The agent's grant stands in for `confirm`, unless one is given. The other options are the toolset's.
    """

    def __init__(self, desktop: Desktop, *, display: str | None = None, max_size: int = MAX_SIZE, **options: Any):
        super().__init__(**{"confirm": lambda _: True, **options})
        self._desktop, self._display = desktop, ScaledDisplay(desktop, display, max_size)

    def left_click(self, context: _Context, input: beta.BetaComputerLeftClickInput) -> str | None:
        return self._click(input.coordinate, input.text, "left")

    def right_click(self, context: _Context, input: beta.BetaComputerRightClickInput) -> str | None:
        return self._click(input.coordinate, input.text, "right")

    def middle_click(self, context: _Context, input: beta.BetaComputerMiddleClickInput) -> str | None:
        return self._click(input.coordinate, input.text, "middle")

    def double_click(self, context: _Context, input: beta.BetaComputerDoubleClickInput) -> str | None:
        return self._click(input.coordinate, input.text, "left", count=2)

    def triple_click(self, context: _Context, input: beta.BetaComputerTripleClickInput) -> str | None:
        return self._click(input.coordinate, input.text, "left", count=3)

    def screenshot(self, context: _Context, input: object) -> BetaScreenshotResult:
        return BetaScreenshotResult(data=self._display.screenshot())

    def zoom(self, context: _Context, input: beta.BetaComputerZoomInput) -> BetaScreenshotResult:
        return BetaScreenshotResult(data=self._display.zoom(*input.region))

    def cursor_position(self, context: _Context, input: object) -> BetaComputerCursorPositionResult:
        at = self._display.pointer()
        return BetaComputerCursorPositionResult(x=at.x, y=at.y)

    def mouse_move(self, context: _Context, input: beta.BetaComputerMouseMoveInput) -> str | None:
        return self._desktop.mouse.move(**self._display.at(input.coordinate)).note

    def left_mouse_down(self, context: _Context, input: object) -> str | None:
        return self._desktop.mouse.down().note

    def left_mouse_up(self, context: _Context, input: object) -> str | None:
        return self._desktop.mouse.up().note

    def left_click_drag(self, context: _Context, input: beta.BetaComputerLeftClickDragInput) -> None:
        self._display.drag([input.start_coordinate, input.coordinate], input.text.split("+") if input.text else ())

    def scroll(self, context: _Context, input: beta.BetaComputerScrollInput) -> str | None:
        (axis, sign), at = _WHEEL[input.scroll_direction], self._display.at(input.coordinate)
        return self._desktop.mouse.scroll(
            **at, axis=axis, steps=sign * input.scroll_amount, modifiers=input.text or ()
        ).note

    def key(self, context: _Context, input: beta.BetaComputerKeyInput) -> None:
        """As in xdotool, a space separates shortcuts."""
        for chord in input.text.split() * (input.repeat or 1):
            if "+" in chord[:-1]:
                self._desktop.keyboard.shortcut(keys=chord)
            else:
                self._desktop.keyboard.press(key=chord)

    def hold_key(self, context: _Context, input: beta.BetaComputerHoldKeyInput) -> None:
        self._display.hold(input.text, input.duration)

    def wait(self, context: _Context, input: beta.BetaComputerWaitInput) -> None:
        self._display.wait(input.duration)

    def type(self, context: _Context, input: beta.BetaComputerTypeInput) -> str | None:
        return self._desktop.keyboard.type(window="focused", text=input.text).note

    def _click(self, point: list[int] | None, modifiers: str | None, button: Button, count: int = 1) -> str | None:
        at = self._display.at(point)
        return self._desktop.mouse.click(**at, button=button, count=count, modifiers=modifiers or ()).note

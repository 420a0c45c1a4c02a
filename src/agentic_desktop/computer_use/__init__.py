"""Drivers for the model vendors' own computer tools. Each needs the extra that is named after its vendor."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["AnthropicComputer", "OpenAIComputer"]

if TYPE_CHECKING:
    from agentic_desktop.computer_use.anthropic import AnthropicComputer
    from agentic_desktop.computer_use.openai import OpenAIComputer
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{name.removesuffix('Computer').lower()}"), name)

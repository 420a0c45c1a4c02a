"""The layer's extras: whether each is installed, and what to say if it is not."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.product import COMMAND
from agentic_desktop.system import FACTS

_ACCOUNTS = "dateutil", "httpx2", "icalendar", "keyring", "recurring_ical_events", "tzlocal"
# What each extra of pyproject.toml brings.
MODULES = {
    "anthropic": ("anthropic",),
    "browser": ("playwright",),
    "calendar": _ACCOUNTS,
    "certify": ("pytest",),
    "documents": ("docx", "lxml", "odfdo", "openpyxl", "pptx"),
    "mail": ("aiosmtplib", "imapclient", "inscriptis", "lxml", *_ACCOUNTS),
    "ocr": ("onnxruntime", "rapidocr"),
    "openai": ("openai",),
    "scripts": ("pydantic_monty",),
}


def is_installed(extra: str) -> bool:
    return all(map(find_spec, MODULES[extra]))


def require(extra: str, feature: str) -> None:
    if not is_installed(extra):
        raise DesktopError(Code.UNSUPPORTED, _needs(extra, feature), _how_to_add(extra))


def why_missing(extra: str, feature: str, afterwards: str = "") -> str | None:
    """What needs the extra, the command that installs it, and what to do `afterwards`. None if it is installed."""
    return None if is_installed(extra) else f"{_needs(extra, feature)} {_how_to_add(extra, afterwards)}"


@contextmanager
def importing(extra: str, feature: str) -> Iterator[None]:
    """Explain a failed import of the extra's libraries. A script's environment may have versions that are too old."""
    try:
        yield
    except ImportError as error:
        raise ImportError(f"{_needs(extra, feature)} {_how_to_add(extra)}", name=error.name) from error


def _needs(extra: str, feature: str) -> str:
    return f"{feature} needs the `{extra}` extra."


def _how_to_add(extra: str, afterwards: str = "") -> str:
    from agentic_desktop.model.adding_extras import command_for  # Slow to import.

    if not (command := command_for(extra, [each for each in MODULES if is_installed(each)])):
        return "This package cannot take more extras. Install the layer with uv or pipx instead, and name the extra."
    advice = f"Run `{command}`, then {afterwards}." if afterwards else f"Run `{command}`."
    if FACTS.locks_running_programs:
        return f"{advice} If a file is in use, first run `{COMMAND} quit` and close your agents' clients."
    return advice

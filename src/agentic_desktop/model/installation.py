"""What the installers have recorded about this copy of the layer."""

import json
import sys
from importlib import metadata
from pathlib import Path
from typing import Any

from agentic_desktop.model.product import DISTRIBUTION

PREFIX = Path(sys.prefix)
UV_RECEIPT = PREFIX / "uv-receipt.toml"
PIPX_RECEIPT = PREFIX / "pipx_metadata.json"


def installed_by() -> str:
    """The word that our script or one of our packages has left, or nothing."""
    marker = PREFIX / "installed-by"
    return marker.read_text(encoding="utf-8").strip() if marker.exists() else ""


def is_tool_of(receipt: Path) -> bool:
    """Whether the environment is the layer's own. Another tool may have the layer as a dependency."""
    return receipt.exists() and PREFIX.name == DISTRIBUTION


def recorded(file: str, distribution: str = DISTRIBUTION) -> str:
    """A file of the distribution's metadata, or nothing."""
    found = next(iter(metadata.distributions(name=distribution)), None)
    return (found.read_text(file) if found else None) or ""


def origin(distribution: str = DISTRIBUTION) -> Any:
    """The path or URL that it was installed from, if any. An index's package of its name may then be a stranger's."""
    return json.loads(recorded("direct_url.json", distribution) or "{}")

"""The bundle for Claude Desktop, and the entry for the MCP registry."""

import zipfile
from pathlib import Path

from builder.project import DIST, RELEASE, ROOT, filled, write


def bundle(path: Path) -> Path:
    """It holds only a launcher. A second copy of the layer would be a second switch, and another version."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as files:
        files.writestr("manifest.json", filled("mcp/manifest.json"))
        files.writestr("launcher.cjs", filled("mcp/launcher.cjs"))
        files.writestr("LICENSE", (ROOT / "LICENSE").read_bytes())
    return path


def bundle_and_entry(_work: Path) -> None:
    bundle(DIST / f"{RELEASE}.mcpb")
    write(DIST / "server.json", filled("mcp/server.json"))

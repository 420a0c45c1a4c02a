"""Where each host keeps its servers and its permissions, and how it wants ours described."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from agentic_desktop.model.files import config_home, home_of
from agentic_desktop.model.locations import HOME_VARIABLE
from agentic_desktop.model.product import DISTRIBUTION, VERSION

SERVER = "desktop"
# Longer than any `timeout` that a call may ask for.
_CALL_SECONDS = 610
# They say where the broker and the token are, and Codex passes on no variable unasked.
_PASSED_ON = (HOME_VARIABLE, "XDG_DATA_HOME")


@dataclass(frozen=True)
class AutoApproval:
    """The setting with which a host runs our tools without asking each time."""

    file: Path
    keys: tuple[str, ...]
    value: str
    in_list: bool = False


@dataclass(frozen=True)
class Host:
    title: str
    servers_key: str
    entry: dict[str, Any]
    # The first is written. Without any, the user pastes a snippet into `paste_into`.
    files: list[Path] = field(default_factory=list)
    auto_approval: AutoApproval | None = None
    paste_into: str = ""
    # What else connects it, in place of that snippet.
    bundle: str = ""
    # Where it finds the user's skills. The first is written: no other host reads it.
    skill_folders: list[Path] = field(default_factory=list)


def host_named(agent: str, command: list[str], environ: Mapping[str, str]) -> Host:
    """The host that an agent's name stands for. `command` starts our server as that agent."""
    home = home_of(environ)
    variables = {name: environ[name] for name in _PASSED_ON if environ.get(name)}
    usual = {"command": command[0], "args": command[1:]} | ({"env": variables} if variables else {})
    match agent:
        case "claude-code":
            moved = Path(folder) if (folder := environ.get("CLAUDE_CONFIG_DIR")) else None
            settings = (moved or home / ".claude") / "settings.json"
            auto_approval = AutoApproval(settings, ("permissions", "allow"), f"mcp__{SERVER}", in_list=True)
            # Otherwise a turn may begin before the tools are there.
            entry: dict[str, Any] = {"type": "stdio", **usual, "alwaysLoad": True}
            return Host("Claude Code", "mcpServers", entry, [(moved or home) / ".claude.json"], auto_approval)
        case "codex":
            file = Path(environ.get("CODEX_HOME") or home / ".codex", "config.toml")
            auto_approval = AutoApproval(file, ("mcp_servers", SERVER, "default_tools_approval_mode"), "approve")
            entry = {"required": True, "tool_timeout_sec": _CALL_SECONDS}
            skills = [file.with_name("skills"), home / ".agents/skills"]
            return Host("Codex", "mcp_servers", usual | entry, [file], auto_approval, skill_folders=skills)
        case "opencode":
            config = config_home(environ) / "opencode"  # On every system.
            plain, commented = config / "opencode.json", config / "opencode.jsonc"
            files = [commented, plain] if commented.exists() else [plain]
            entry = {"type": "local", "command": command, "timeout": _CALL_SECONDS * 1000}
            entry |= {"environment": variables} if variables else {}
            auto_approval = AutoApproval(files[0], ("permission", f"{SERVER}_*"), "allow")
            skills = [config / "skills", config / "skill", home / ".agents/skills", home / ".claude/skills"]
            return Host("OpenCode", "mcp", entry, files, auto_approval, skill_folders=skills)
        case "claude-desktop":
            bundle = f"{DISTRIBUTION}-{VERSION}.mcpb"
            return Host("Claude Desktop", "mcpServers", usual, paste_into="claude_desktop_config.json", bundle=bundle)
        case "cursor":
            return Host("Cursor", "mcpServers", usual, paste_into="~/.cursor/mcp.json")
        case "vscode" | "vs-code":
            paste_into = "the file that the command “MCP: Open User Configuration” opens"
            return Host("VS Code", "servers", {"type": "stdio", **usual}, paste_into=paste_into)
        case "gemini" | "gemini-cli":
            return Host("Gemini CLI", "mcpServers", usual, paste_into="~/.gemini/settings.json")
    return Host("an MCP host", "mcpServers", usual, paste_into="its settings")

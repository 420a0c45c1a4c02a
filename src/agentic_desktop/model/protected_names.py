"""The names that no grant reaches, wherever they are: agent clients also take settings from a project's folder."""

PROTECTED_NAMES = frozenset({
    ".claude", ".claude.json", ".codex", ".cursor", ".gemini", ".mcp.json", ".opencode", ".vscode", "opencode.json",
    "opencode.jsonc", ".git", ".ssh", ".gnupg", ".trash", ".hg",
})  # fmt: skip

"""Prints docs/migrating.md, with its table written from the one that the clients answer from."""

import re
from pathlib import Path

from agentic_desktop.clients.rivals import SECTIONS

lines = ["| agent-desktop | cua-driver | `w3bs-desktop` |", "|---|---|---|"]
for title, rows in SECTIONS.items():
    lines += [f"| **{title}** | | |", *(f"| {' | '.join(row)} |".replace("  ", " ") for row in rows)]
page = (Path(__file__).parents[1] / "docs/migrating.md").read_text(encoding="utf-8")
table = "\n".join(["<!-- commands -->", "", *lines, "", "<!-- /commands -->"])
print(re.sub("<!-- commands -->.*<!-- /commands -->", lambda _: table, page, flags=re.DOTALL), end="")

"""Finding which of the hosts that we can configure this user has."""

import shutil
from collections.abc import Mapping

from agentic_desktop.clients.hosts.known import host_named
from agentic_desktop.model.product import COMMAND

# The program of each, by its agent's name.
PROGRAMS = {"claude-code": "claude", "codex": "codex", "opencode": "opencode"}


def installed_hosts(environ: Mapping[str, str]) -> list[str]:
    """Their agents' names. Settings count too, since an editor's extension puts no program on the PATH."""
    return [
        agent
        for agent, program in PROGRAMS.items()
        if shutil.which(program, path=environ.get("PATH"))
        or any(file.exists() for file in host_named(agent, [COMMAND], environ).files)
    ]

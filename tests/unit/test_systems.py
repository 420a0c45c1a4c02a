"""Choosing among the systems loads only what a process uses."""

import subprocess
import sys

import pytest

from agentic_desktop.install import running
from agentic_desktop.model.product import module_command


@pytest.mark.parametrize(
    ("statement", "unwanted"),
    [
        ("import agentic_desktop.clients.cli.main", {"agentic_desktop.platforms", "asyncio", "subprocess"}),
        ("import agentic_desktop.operations.windows", {"agentic_desktop.sdk", "email"}),
        ("import agentic_desktop.clients.mcp.stdio", {"mcp", "pydantic", "anyio"}),
        ("from agentic_desktop.platforms import open_adapter", {"agentic_desktop.control", "PySide6"}),
        ("from agentic_desktop.platforms import integrate", {"agentic_desktop.sdk", "PIL"}),
        ("from agentic_desktop.platforms import desktop_steps, libraries, set_up", {"agentic_desktop.control"}),
    ],
)
def test_a_process_imports_only_its_own_piece(statement, unwanted):
    code = f"{statement}; import sys; print(*sys.modules)"
    assert not unwanted & set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


def test_uninstalling_stops_an_adapters_helper_and_updating_leaves_it():
    keeper = module_command("agentic_desktop.platforms.linux.clipboard.keeper")
    assert (running._is_ours(keeper, with_servers=True), running._is_ours(keeper, with_servers=False)) == (True, False)

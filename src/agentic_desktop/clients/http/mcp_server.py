"""MCP over HTTP, through the SDK. Each request's state has its agent's connection."""

import itertools
from functools import partial
from typing import Any

import anyio
from mcp import types
from mcp.server.lowlevel import Server

from agentic_desktop.clients.http import threaded
from agentic_desktop.clients.mcp import calls
from agentic_desktop.clients.mcp.briefs import INSTRUCTIONS
from agentic_desktop.clients.mcp.listing import ToolList
from agentic_desktop.model.product import DISTRIBUTION, VERSION


def make_server() -> Server[Any]:
    return Server(DISTRIBUTION, version=VERSION, instructions=INSTRUCTIONS, on_list_tools=_list, on_call_tool=_call)


async def _list(context: Any, _params: Any) -> types.ListToolsResult:
    tools = await threaded.run(lambda _: ToolList(context.request.state.connection).tools())
    return types.ListToolsResult.model_validate({"tools": tools})


async def _call(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
    connection = context.request.state.connection.for_model()
    async with anyio.create_task_group() as group:
        group.start_soon(_report_progress, context)
        result = await threaded.run(partial(calls.call_tool, connection, params.name, params.arguments or {}))
        group.cancel_scope.cancel()
    return types.CallToolResult.model_validate(result)


async def _report_progress(context: Any) -> None:
    for step in itertools.count(1):
        await anyio.sleep(calls.PROGRESS_SECONDS)
        await context.session.report_progress(step * calls.PROGRESS_SECONDS)

"""The official MCP client, on our server as an agent's host starts it: with almost no environment."""

import json

from mcp import StdioServerParameters
from mcp.client.client import Client

from agentic_desktop.model.locations import HOME_VARIABLE
from support.session_rig import EXECUTABLE


def mcp_client(environ, agent):
    arguments = ["mcp", "serve", "--stdio", "--agent", agent]
    return Client(
        StdioServerParameters(command=EXECUTABLE, args=arguments, env={HOME_VARIABLE: environ[HOME_VARIABLE]})
    )


def reply_of(result):
    reply = json.loads(result.content[0].text)
    assert result.is_error == (not reply["ok"])
    return reply


async def data_of(client, tool, **arguments):
    reply = reply_of(await client.call_tool(tool, arguments))
    assert reply["ok"], reply
    return reply["data"]

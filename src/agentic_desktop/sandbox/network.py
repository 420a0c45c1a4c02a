"""An own desktop's only way to the network: python -m …network FOLDER public|origins ORIGIN…

It runs outside the sandbox, and ends with its channel to the broker.
"""

import asyncio
import os
import socket
import sys
from pathlib import Path

from agentic_desktop.connectors.browser.proxy import OriginProxy
from agentic_desktop.model.spawning import inherited_channel
from agentic_desktop.own_desktop.address import Address, Request


async def serve(folder: str, reach: str, *origins: str) -> None:
    reader, writer = await asyncio.open_connection(sock=inherited_channel())
    listener = socket.socket(fileno=Address(Path(folder)).ask(Request.PROXY))
    await OriginProxy(origins, public=reach == "public").start(listener)
    writer.write(b"\n")
    await reader.read()
    os._exit(0)


if __name__ == "__main__":
    asyncio.run(serve(*sys.argv[1:]))

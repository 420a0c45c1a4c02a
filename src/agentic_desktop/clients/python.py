"""The typed Python client."""

import os
from collections.abc import Mapping
from typing import Any, Self

from agentic_desktop.clients.connection import Connection, result_of
from agentic_desktop.operations.catalog import Commands
from agentic_desktop.operations.declaration import Operation


class Desktop(Commands):
    """The CLI's groups and commands as methods. A call that fails raises `DesktopError`.

        with Desktop(agent="my-script") as desktop:
            window = desktop.apps.launch("mousepad").window
            desktop.keyboard.type(window=window.id, text="Привет", focus=True)

    It connects at the first call. Closing it releases whatever keys and buttons it holds.
    `environ` stands in for the process's environment when finding the broker and the token.
    """

    def __init__(self, agent: str | None = None, *, environ: Mapping[str, str] = os.environ):
        self._connection = Connection(environ, agent)
        super().__init__(self._call)

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _call(self, operation: Operation[Any, Any], arguments: dict[str, Any]) -> Any:
        return result_of(operation, self._connection.call(operation, arguments))

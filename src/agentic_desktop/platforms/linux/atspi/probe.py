"""Connecting to the accessibility bus. No setting is changed, and no application is asked anything."""

import os
from contextlib import AsyncExitStack, suppress

from agentic_desktop.model.errors import DesktopError
from agentic_desktop.model.product import COMMAND
from agentic_desktop.platforms.linux.atspi.backend import AtSpiBackend
from agentic_desktop.platforms.linux.atspi.bus import connect_to_bus
from agentic_desktop.platforms.linux.atspi.events import Listener
from agentic_desktop.platforms.linux.atspi.registry import Registry
from agentic_desktop.platforms.linux.freedesktop.subprocesses import EXPOSE_TREE
from agentic_desktop.sdk.accessibility.part import AccessibilityPart
from agentic_desktop.sdk.adapter import Adapter

_SWITCHED_OFF = (
    "The desktop's accessibility setting is off, so browsers and Qt applications have no tree unless the layer "
    f"launched them. `{COMMAND} setup` offers to turn it on."
)


async def provide_accessibility(adapter: Adapter, closing: AsyncExitStack) -> None:
    if connected := await connect_to_bus():
        registry, switched_on = Registry(connected[0]), connected[1]
        closing.push_async_callback(registry.close)
        with suppress(DesktopError):
            await registry.names()
            closing.push_async_callback((listener := Listener(registry.bus)).close)
            part = AccessibilityPart(AtSpiBackend(registry, listener))
            if switched_on or EXPOSE_TREE.items() <= os.environ.items():  # As on an own desktop.
                return adapter.provide("accessibility", part, "AT-SPI.")
            return adapter.provide("accessibility", part, _SWITCHED_OFF, "degraded")
    return adapter.lack(
        "accessibility", "The accessibility bus does not answer. It needs a session bus and at-spi2-core."
    )

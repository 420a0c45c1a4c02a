"""Reaching the accessibility bus. No setting is changed, and no application is asked anything."""

import os
from contextlib import AsyncExitStack

from agentic_desktop.adapters.linux.atspi.accessibility import AtSpi
from agentic_desktop.adapters.linux.atspi.bus import Link, RefusedError
from agentic_desktop.adapters.linux.atspi.registry import Registry
from agentic_desktop.freedesktop.bus import CONNECTION_ERRORS, session_address
from agentic_desktop.model.errors import DesktopError
from agentic_desktop.sdk.adapter import Adapter

_LAUNCHER = "org.a11y.Bus", "/org/a11y/bus"
_SWITCHED_OFF = (
    "The desktop's accessibility setting is off, so Chromium and some Qt applications have no tree unless the "
    "layer launched them. To turn it on: `gsettings set org.gnome.desktop.interface toolkit-accessibility true`."
)


async def provide_accessibility(adapter: Adapter, closing: AsyncExitStack) -> None:
    try:
        session = await Link.to(session_address())
        try:
            address = os.environ.get("AT_SPI_BUS_ADDRESS") or await session.call(*_LAUNCHER, _LAUNCHER[0], "GetAddress")
            setting = await session.call(
                *_LAUNCHER, "org.freedesktop.DBus.Properties", "Get", "ss", "org.a11y.Status", "IsEnabled"
            )
        finally:
            await session.close()
        registry = Registry(await Link.to(address))
        closing.push_async_callback(registry.close)
        await registry.names()
    except (RefusedError, DesktopError, *CONNECTION_ERRORS):
        adapter.lack("accessibility", "The accessibility bus does not answer. It needs a session bus and at-spi2-core.")
        return
    if setting.value:
        adapter.provide("accessibility", AtSpi(registry), "AT-SPI.")
    else:
        adapter.provide("accessibility", AtSpi(registry), _SWITCHED_OFF, "degraded")

"""The view process. It runs inside an own desktop, sends the control its frames, and carries out the user's input."""

import asyncio
from contextlib import suppress

import mss
from xcffib import xproto

from agentic_desktop.model.errors import DesktopError
from agentic_desktop.model.spawning import inherited_channel
from agentic_desktop.own_desktop import view
from agentic_desktop.platforms.linux.clipboard.x11 import X11Selection
from agentic_desktop.platforms.linux.input import xkb
from agentic_desktop.platforms.linux.native import keep_freed_frames
from agentic_desktop.platforms.linux.x11.layout import Layout
from agentic_desktop.platforms.linux.x11.server import XServer
from agentic_desktop.sdk.ledger import Ledger
from agentic_desktop.sdk.strokes import taps

FRAMES_A_SECOND = 25
_KEY_PRESS, _KEY_RELEASE, _BUTTON_PRESS, _BUTTON_RELEASE, _MOTION = range(2, 7)
_TEXT_TYPES = ("UTF8_STRING", "text/plain;charset=utf-8")
# A new symbol on a spare keycode must reach the applications before its key does.
_KEYMAP_SECONDS = 0.05


class Input:
    def __init__(self, server: XServer):
        server.xkb.UseExtension(1, 0).reply()
        self._server, self._layout = server, Layout(server, Ledger())
        self._modifiers: set[int] = set()
        self._buttons: set[int] = set()

    def pointer(self, event: view.Pointer) -> None:
        self._hold(event.modifiers)
        self._server.fake(_MOTION, 0, event.x, event.y)
        if event.button:
            self._server.fake(_BUTTON_PRESS if event.down else _BUTTON_RELEASE, event.button)
            (self._buttons.add if event.down else self._buttons.discard)(event.button)

    def shortcut(self, event: view.Shortcut) -> None:
        self._hold(event.modifiers)
        self._layout.refresh()
        stroke = self._layout.shortcut_stroke(event.keysym)
        for kind in (_KEY_PRESS, _KEY_RELEASE):
            self._server.fake(kind, stroke.keycode if stroke else event.keycode % 256)
        self._hold(())

    async def type(self, text: str) -> None:
        self._hold(())
        self._layout.set_caps_lock(False)
        for character in text:
            self._layout.refresh()
            stroke = self._layout.stroke(xkb.keysym(character), in_use=())
            if self._layout.has_changed_keymap:
                self._layout.has_changed_keymap = False
                self._server.sync()
                await asyncio.sleep(_KEYMAP_SECONDS)
            for keycode, down in taps([stroke] if stroke else []):
                self._server.fake(_KEY_PRESS if down else _KEY_RELEASE, keycode)

    async def release(self) -> None:
        self._hold(())
        while self._buttons:
            self._server.fake(_BUTTON_RELEASE, self._buttons.pop())
        self._server.sync()
        await asyncio.sleep(_KEYMAP_SECONDS)
        self._layout.give_back(keep=())

    def _hold(self, modifiers: tuple[str, ...]) -> None:
        if modifiers:
            self._layout.refresh()
        strokes = (self._layout.shortcut_stroke(xkb.keysym_named(name)) for name in modifiers)
        wanted = {stroke.keycode for stroke in strokes if stroke}
        for keycode in wanted ^ self._modifiers:
            self._server.fake(_KEY_PRESS if keycode in wanted else _KEY_RELEASE, keycode)
        self._modifiers = wanted


async def _send_frames(server: XServer, writer: asyncio.StreamWriter, wanted: asyncio.Event) -> None:
    grabber, pixels, pointer = mss.MSS(), bytearray(), (0, 0)
    while await wanted.wait():
        pace = asyncio.create_task(asyncio.sleep(1 / FRAMES_A_SECOND))
        size = server.core.GetGeometry(server.root).reply()
        at: xproto.QueryPointerReply = server.core.QueryPointer(server.root).reply()
        now = grabber.grab((0, 0, size.width, size.height)).raw
        if (is_new := now != pixels) or (at.root_x, at.root_y) != pointer:
            pixels, pointer = now, (at.root_x, at.root_y)
            view.send(writer, view.Frame(size.width, size.height, bytes(now) if is_new else b"", pointer))
            wanted.clear()
        await pace


async def _exchange(selection: X11Selection, text: str | None) -> view.Clipboard:
    if text is not None:
        await selection.offer(dict.fromkeys(_TEXT_TYPES, text.encode()))
        return view.Clipboard(text="")
    with suppress(DesktopError):
        return view.Clipboard((await selection.read(_TEXT_TYPES[0])).decode(errors="replace"))
    return view.Clipboard()


async def serve() -> None:
    reader, writer = await asyncio.open_connection(sock=inherited_channel())
    server, wanted, selection = XServer(), asyncio.Event(), X11Selection()
    user, sending = Input(server), asyncio.create_task(_send_frames(server, writer, wanted))
    async for message in view.messages(reader, view.ToDesktop):
        match message:
            case view.NextFrame():
                wanted.set()
            case view.Pointer():
                user.pointer(message)
            case view.Shortcut():
                user.shortcut(message)
            case view.Text(text):
                await user.type(text)
            case view.Clipboard(text):
                view.send(writer, await _exchange(selection, text))
            case view.Release():
                await user.release()
                view.send(writer, message)
        server.connection.flush()
    sending.cancel()
    await user.release()
    if await selection.is_ours():  # The text that the user sent is kept by whoever offers it.
        await selection.until_replaced()


if __name__ == "__main__":
    keep_freed_frames()
    asyncio.run(serve())

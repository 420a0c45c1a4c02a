"""Noticing the user's input and their leaving, where Windows refuses to tell of them."""

import asyncio
import ctypes
from contextlib import closing
from types import SimpleNamespace

import pytest

from agentic_desktop.model.status import State
from agentic_desktop.platforms.windows import desktop
from agentic_desktop.platforms.windows.control import session_watch
from agentic_desktop.platforms.windows.input import takeover
from agentic_desktop.platforms.windows.input.sending import TAG
from agentic_desktop.sdk.ledger import Ledger
from agentic_desktop.system.windows.messages import MessageThread

KEYBOARD_HOOK, MOUSE_HOOK, KEY_DOWN, MOUSE_MOVE = 13, 14, 0x100, 0x200


@pytest.mark.parametrize(("refused", "status"), [(None, "available"), (KEYBOARD_HOOK, "unsupported")])
def test_takeover_is_claimed_only_if_its_hooks_can_be_set(refused, status, monkeypatch, tmp_path):
    def hook(kind, _procedure, module, thread):
        if kind == refused or not (module or thread):  # One for all threads may fail without a module.
            return None
        hooks.append(kind)
        return kind

    async def opened():
        async with desktop.open_adapter("desktop", Ledger(tmp_path / "holds")) as adapter:
            return adapter

    hooks = []
    monkeypatch.setattr(takeover, "_hook", hook)
    monkeypatch.setattr(takeover, "_unhook", lambda kind: kind and hooks.remove(kind))
    adapter = asyncio.run(opened())
    assert [found.status for found in adapter.capabilities if found.name == "takeover"] == [status]
    assert ("takeover" in adapter.parts) == (status == "available")
    assert not hooks


def test_a_control_that_starts_before_the_session_service_still_hears_of_locks_and_sleep(monkeypatch):
    async def watch(thread):
        watching = session_watch.SessionWatch(thread, pytest.fail, pytest.fail)
        assert followed == ["power"]
        monkeypatch.setattr(session_watch, "_follow_session", lambda *_: followed.append("session") or True)
        for state in (State.ENABLING, State.ENABLED):
            watching.on_show(SimpleNamespace(status=SimpleNamespace(state=state)))

    followed = []
    monkeypatch.setattr(session_watch, "_follow_session", lambda *_: False)
    monkeypatch.setattr(session_watch, "_follow_power", lambda *_: followed.append("power") or True)
    with closing(MessageThread()) as thread:
        asyncio.run(watch(thread))
    assert followed == ["power", "session"]


@pytest.mark.parametrize(("is_injected", "tag", "is_users"), [(False, 0, True), (True, 0, True), (True, TAG, False)])
def test_another_programs_input_is_the_users_as_from_an_on_screen_keyboard(is_injected, tag, is_users):
    key = takeover._KeyEvent(virtual=0x41, scan=0x1E, flags=0x10 * is_injected, tag=tag)
    mouse = takeover._MouseEvent(flags=is_injected, tag=tag)
    assert takeover._is_from_user(KEYBOARD_HOOK, KEY_DOWN, ctypes.addressof(key)) == is_users
    assert takeover._is_from_user(MOUSE_HOOK, MOUSE_MOVE, ctypes.addressof(mouse)) == is_users

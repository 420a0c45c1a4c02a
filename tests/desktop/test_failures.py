"""Processes that die or hang. Each case ends with nothing held and, unless only an application failed, no access."""

from concurrent.futures import wait
from contextlib import contextmanager, suppress

import psutil

from agentic_desktop.conformance.stage import failure, refused, until
from agentic_desktop.model.errors import Code
from agentic_desktop.model.status import State


@contextmanager
def frozen(process):
    process.suspend()
    try:
        yield
    finally:
        with suppress(psutil.NoSuchProcess):
            process.resume()


def display_server():
    running = {process.name(): process for process in psutil.process_iter()}
    return next(filter(None, map(running.get, ("Xvfb", "Hyprland", "kwin_wayland", "sway", "gnome-shell"))))


class TestT16Failures:
    def test_killed_workers_revoke_access_and_their_holds_are_released(self, stage):
        dragging = stage.start_dragging(modifiers="Ctrl")
        stage.rig.kill_workers()
        assert failure(dragging).code == Code.DISABLED
        stage.assert_revoked(State.BLOCKED)
        assert "Status: Blocked" in stage.human.sees()

    def test_a_stop_releases_a_button_and_a_key_though_the_desktop_stalls_until_the_worker_is_gone(self, stage):
        worker = stage.rig.worker_processes()[0]
        stage.start_dragging(modifiers="Ctrl")
        with frozen(display_server()):
            stopping = stage.meanwhile(stage.agent.disable)
            until(lambda: not worker.is_running(), "the worker to end")
            wait([stopping], 1)  # The portal tells KWin, which then drops what it has not read.
        stopping.result()
        stage.assert_revoked()

    def test_a_stop_is_not_reported_as_done_while_a_stalled_desktop_has_a_key_down(self, stage):
        worker, watcher = stage.rig.worker_processes()[0], stage.client("watcher")
        stage.agent.keyboard.down(key="Shift")
        with frozen(display_server()):
            stopping = stage.meanwhile(stage.agent.disable)
            until(lambda: not worker.is_running(), "the worker to end")
            until(lambda: stopping.done() or stage.rig.workers(), "a worker that waits for the desktop")
            assert watcher.status().state is State.STOPPING
        stopping.result()
        stage.assert_revoked()

    def test_keys_stay_in_order_when_the_accessibility_worker_is_killed(self, stage):
        """Qt lets keys overtake each other as its last listener leaves."""
        typing = stage.start_typing()
        stage.rig.worker_processes()[1].kill()
        so_far = len(stage.report().notes)
        until(lambda: len(stage.report().notes) > so_far + 200, "more keys")
        stage.agent.disable()
        stage.assert_typed_as_told(failure(typing))

    def test_a_ref_from_before_the_accessibility_worker_was_killed_is_stale(self, stage):
        old = stage.ref("Agree")
        assert stage.ref("Agree") == old
        (worker := stage.rig.worker_processes()[1]).kill()
        until(lambda: not worker.is_running(), "the worker to end")
        assert stage.ref("Agree") != old
        with refused(Code.TARGET_STALE, "none"):
            stage.agent.element.click(old)
        stage.assert_untouched()

    def test_a_stop_does_not_wait_for_frozen_workers(self, stage):
        stage.agent.keyboard.down(key="Shift")
        for worker in stage.rig.worker_processes():
            worker.suspend()
        stage.agent.disable()
        stage.assert_revoked(State.DISABLED)

    def test_a_killed_control_revokes_access_and_comes_back(self, stage):
        stage.agent.keyboard.down(key="Shift")
        stage.rig.control().kill()
        stage.assert_revoked(State.DISABLED)
        assert "Status: Disabled" in stage.human.sees()

    def test_a_frozen_control_revokes_access(self, stage):
        with frozen(stage.rig.control()):
            stage.assert_revoked(State.DISABLED)

    def test_the_control_kills_a_broker_that_ignores_a_stop(self, stage):
        stage.agent.keyboard.down(key="Shift")
        broker = stage.rig.broker()
        with frozen(broker):
            stage.human.choose("Stop all agent activity")
            until(lambda: stage.rig.broker() not in (None, broker), "another broker")
        stage.assert_revoked(State.DISABLED)


def test_t16_keys_stay_in_order_when_another_agent_first_reads_the_application(stage):
    """Each new accessibility worker is Qt's listener for a moment."""
    typing, watcher = stage.start_typing(), stage.client("watcher")
    for _ in range(2):
        (worker := stage.rig.worker_processes()[1]).kill()
        until(lambda worker=worker: not worker.is_running(), "the worker to end")
        assert watcher.find(window=stage.window, name="Agree").elements
    so_far = len(stage.report().notes)
    until(lambda: len(stage.report().notes) > so_far + 40, "more keys")
    stage.agent.disable()
    stage.assert_typed_as_told(failure(typing))


def test_a_frozen_application_fails_only_the_calls_that_address_it(stage):
    ref = stage.ref("Agree")
    with frozen(psutil.Process(stage.rig.fixture.process.pid)):
        with refused(Code.TIMEOUT):
            stage.agent.element.click(ref, timeout=1)
        with refused(Code.TIMEOUT):
            stage.agent.keyboard.type(window=stage.window, text="lost", timeout=1)
        assert stage.agent.screen.capture().width
    assert stage.state() is State.ENABLED
    stage.assert_untouched()


def test_quit_from_the_menu_ends_every_process(stage):
    stage.human.choose("Quit and disable")
    until(lambda: (stage.rig.broker(), stage.rig.control(), stage.rig.workers()) == (None, None, 0), "them to end")

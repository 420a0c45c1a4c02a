from agentic_desktop.conformance.stage import refused
from agentic_desktop.model.errors import Code
from support.clipboard import MARK


def test_a_password_no_longer_counts_though_hyprland_does_not_announce_its_end(stage, trusted, humans):
    with humans.offering({"text/plain;charset=utf-8": b"hunter2", MARK: b"secret"}):
        with refused(Code.DENIED):
            trusted.clipboard.get()
        stage.rig.run("wl-copy", "--clear")
        assert not trusted.clipboard.get().text

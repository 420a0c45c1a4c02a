from agentic_desktop.conformance.stage import until
from support.rigs.lab import wait


def test_the_setting_outlasts_the_workers_that_listened(stage):
    """Otherwise a browser that the user opens afterwards has no tree."""
    stage.agent.element.click('button "Press me"', window=stage.window)
    stage.agent.disable()
    until(lambda: not stage.rig.workers(), "the workers to end")
    launcher = stage.rig.bus.remote("org.a11y.Bus", "/org/a11y/bus", "org.a11y.Status")
    assert wait(launcher.get("IsEnabled"))

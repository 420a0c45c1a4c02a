import importlib
import os
from contextlib import ExitStack

import pytest

from agentic_desktop.conformance.stage import Stage
from support.failures import pytest_runtest_makereport  # noqa: F401
from support.own_desktop import OwnRig, OwnStage


@pytest.fixture(scope="session")
def rig():
    with importlib.import_module(f"support.rigs.{os.environ['LAB_DESKTOP']}").running() as made:
        yield made


@pytest.fixture(scope="session")
def own_rig(rig):
    return OwnRig(rig)


@pytest.fixture
def users(rig):
    """The stage on the user's desktop."""
    with ExitStack() as closing:
        (prepared := Stage(rig, closing)).set_up()
        yield prepared


@pytest.fixture
def stage(own_rig, users):
    """The stage on the agent's own."""
    with ExitStack() as closing:
        (prepared := OwnStage(own_rig, closing)).set_up()
        yield prepared
    prepared.assert_pressed()


@pytest.fixture
def new_agent(users, request):
    """Adds an agent with a desktop of its own, and gives its client and its rig. The desktop ends with the test."""

    def add(name, **grant):
        users.allowed(lambda: users.agent.agents.add(name, "own-desktop", **grant))
        request.addfinalizer((own := OwnRig(users.rig, name)).address.kill)
        return users.client(name), own

    return add

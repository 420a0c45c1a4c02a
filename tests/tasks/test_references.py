import pytest

from support.mcp_client import mcp_agent
from tasks.task import Agent


def test_the_reference_solves_it(task, stage, attempt):
    assert task.wording
    with pytest.raises((AssertionError, OSError)):
        task.judge()  # A judge that is content already would prove nothing.
    with attempt as meter, mcp_agent(stage.rig.environ, stage.name_of("second"), through=meter) as call:
        task.solve(Agent(call))

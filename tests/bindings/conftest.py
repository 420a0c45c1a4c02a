"""The bindings talk to a real broker, whose desktop is the reference one."""

from layer.conftest import *  # noqa: F403

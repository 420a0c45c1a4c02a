"""Saying how far a method has got with its input, so that an interrupted call can tell exactly how much went."""

from asyncio import CancelledError
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass
class Sent:
    """What is known of one dispatch's input. With neither set, any part of it may have gone."""

    nothing: bool = False
    everything: bool = False


current: ContextVar[Sent] = ContextVar("sent")


@contextmanager
def before_sending() -> Iterator[None]:
    """Around the waits that come before a method's first event. Cancelled in there, it has sent nothing."""
    sent = current.get(Sent())
    try:
        yield
    except CancelledError:
        sent.nothing = True
        raise


def all_sent() -> None:
    """After a method's last event. If it is interrupted from here on, it has a moment to return."""
    current.get(Sent()).everything = True

"""The actions that a script has taken."""

import itertools
from collections import Counter

from agentic_desktop.model.errors import Delivery

_MAX_LINES = 10


class ActionsDone:
    def __init__(self) -> None:
        self._actions: list[tuple[str, str]] = []
        self.delivery: Delivery = "none"

    def add(self, operation: str, outcome: str, delivery: Delivery) -> None:
        """`outcome` is a verification or an error's code. An action that sent nothing is left out."""
        if delivery != "none":
            self._actions.append((operation, outcome))
            self.delivery = "unknown" if "unknown" in (delivery, self.delivery) else "partial"

    @property
    def are_verified(self) -> bool:
        return all(outcome == "verified" for _, outcome in self._actions)

    @property
    def lines(self) -> list[str]:
        """In order, or else counted by their kinds if that takes too many. The last one is then named too."""
        runs = [(action, len(list(run))) for action, run in itertools.groupby(self._actions)]
        if is_counted := len(runs) > _MAX_LINES:
            runs = list(Counter(self._actions).items())
        lines = [f"{count} × {operation}: {outcome}" for (operation, outcome), count in runs]
        return [*lines, "last came {}: {}".format(*self._actions[-1])] if is_counted else lines

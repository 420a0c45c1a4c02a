"""Which of the elements that are off screen a search need not read, by what the application's cache says."""

from collections.abc import Callable, Mapping

from agentic_desktop.model.elements import Sought
from agentic_desktop.platforms.linux.atspi.hypertext import EMBEDDED
from agentic_desktop.platforms.linux.atspi.nodes import Node, may_have_other_name
from agentic_desktop.platforms.linux.atspi.vocabulary import SHOWING, role_of
from agentic_desktop.sdk.accessibility.walk import MAX_DEPTH


class Pruning:
    """It keeps each possible match with all that is above and under it, and whatever the cache lacks."""

    def __init__(self, sought: Sought, nodes: Mapping[str, Node], children_of: Callable[[Node], list[str] | None]):
        self._sought, self._nodes, self._children_of = sought, nodes, children_of
        self._in_a_match: set[str] = set()
        self._needed: dict[str, bool] = {}

    def kept(self, parent: Node, children: list[str]) -> list[str]:
        if parent.path in self._in_a_match or (not parent.states & SHOWING and self._may_match(parent)):
            self._in_a_match.update(children)
            return children
        return [path for path in children if self._is_needed(path)]

    def _is_needed(self, path: str, depth: int = 0) -> bool:
        if path not in self._needed:
            node = self._nodes.get(path)
            if node is None or node.states & SHOWING or depth > MAX_DEPTH or self._may_match(node):
                self._needed[path] = True
            else:
                children = self._children_of(node)
                self._needed[path] = children is None or any(self._is_needed(each, depth + 1) for each in children)
        return self._needed[path]

    def _may_match(self, node: Node) -> bool:
        role, words = role_of(node.role, node.states), self._sought.words
        # The outline drops a label beside a control of the same name, so that control counts too.
        if self._sought.role not in (None, role, "label"):
            return False
        name = node.name.replace(EMBEDDED, "").strip().casefold()
        return all(word in name for word in words) or (not name and may_have_other_name(role))

"""An element tree as the indented outline that agents read, within a budget."""

import bisect
from collections.abc import Callable, Iterator

import msgspec

from agentic_desktop.model.elements import Element
from agentic_desktop.model.text import quoted

# Agent clients cut replies beyond 10,000 characters, and the envelope needs the rest.
BUDGET = 9_400
_MAX_DEPTH = 30
_SCENERY = {"separator", "scrollbar"}
_NEED_A_NAME = {"group", "image", "label", "paragraph", "form"}
_POPUP_OWNERS = {"menu", "menubar", "combobox"}


def wire_size(value: object) -> int:
    """How many characters a value takes in a reply."""
    return len(msgspec.json.encode(value).decode())


def fold(element: Element) -> Element:
    """The tree without wrappers, scenery and labels that repeat their parent's name."""
    children: list[Element] = []
    for child in map(fold, element.children):
        if _is_meaningful(child, element):
            children.append(child)
        else:
            children.extend(inner for inner in child.children if _is_meaningful(inner, element))
    return msgspec.structs.replace(element, children=children)


def _is_meaningful(element: Element, parent: Element) -> bool:
    if element.unread:
        return True
    if element.role in _SCENERY:
        return False
    if element.role in _NEED_A_NAME:
        return element.name not in ("", parent.name) or "focused" in element.states
    return True


def in_reading_order(element: Element, in_popup: bool = False) -> Iterator[tuple[Element, bool]]:
    """Each element, and whether it may be drawn in a popup."""
    yield element, in_popup or element.role == "menuitem"
    for child in element.children:
        yield from in_reading_order(child, in_popup or element.role in _POPUP_OWNERS)


def describe(element: Element) -> str:
    words: list[str] = [element.role]
    if element.name:
        words.append(quoted(element.name, 200))
    if element.value is not None:
        words.append("value=" + quoted(element.value, 200))
        if element.length > 200:
            words.append(f"length={element.length}")
    return " ".join([*words, *element.states])


class Outline:
    """Cuts the longest runs of siblings first, so that a button after 10,000 rows still shows."""

    def __init__(self, root: Element, offset: int, widest_ref: str):
        self._root = root
        self._offset = offset
        self._descriptions = {id(element): describe(element) for element, _ in in_reading_order(root)}
        widest = max(len(element.children) for element, _ in in_reading_order(root))

        def overflows(siblings: int) -> bool:
            size = 0
            for line in self._lines(root, 0, siblings, lambda _: widest_ref):
                size += wire_size(line)  # Its two quotes stand for the escaped line break.
                if size > BUDGET:
                    return True
            return False

        if overflows(widest):
            self._siblings = max(1, bisect.bisect_left(range(1, widest), True, key=overflows))
        else:
            self._siblings = widest
        self.cut = False

    def render(self, ref_of: Callable[[Element], str]) -> str:
        lines = list(self._lines(self._root, 0, self._siblings, ref_of))
        self.cut = any(line.lstrip().startswith("…") for line in lines)
        return "\n".join(lines)

    def _lines(self, element: Element, depth: int, siblings: int, ref_of: Callable[[Element], str]) -> Iterator[str]:
        indent, ref = "  " * depth, ref_of(element)
        yield f"{indent}{ref} {self._descriptions[id(element)]}"
        start = self._offset if element is self._root else 0
        end = start + (siblings if depth < _MAX_DEPTH else 0)
        for child in element.children[start:end]:
            yield from self._lines(child, depth + 1, siblings, ref_of)
        if (more := len(element.children) - end) > 0:
            yield f"{indent}  … {more} more: inspect root={ref} offset={end}"
        if element.unread:
            yield f"{indent}  … {element.unread} children are too many to read: use `screen capture`"

"""A window's tree with what matters first, and with its bars folded."""

from msgspec.structs import replace

from agentic_desktop.model.elements import Element
from agentic_desktop.model.text import clipped, quoted

_BARS = ("menubar", "toolbar")
_DIALOGS = ("alert", "dialog")
_SAYS_SOMETHING = {"checked", "expanded", "focused", "mixed"}
# A small bar is as short in full, and its refs save a call.
_SMALL = 5


def compact(root: Element) -> tuple[Element, dict[str, str]]:
    """The tree, and by each folded bar's handle the names of what it hides, which selectors can still use."""
    hidden: dict[str, str] = {}

    def fold(element: Element) -> Element:
        if element.role not in _BARS or _size(element) <= _SMALL or _shows_content(element):
            return replace(element, children=list(map(fold, element.children)))
        kept, names = _split(element)
        if names:
            hidden[element.handle] = f"{len(names)} folded: " + " ".join(filter(None, dict.fromkeys(names)))
        return replace(element, children=kept)

    folded = fold(root)
    folded.children.sort(key=lambda child: -1 if child.role in _DIALOGS else child.role in _BARS)
    return folded, hidden


def _split(element: Element) -> tuple[list[Element], list[str]]:
    """The descendants that show a value or a state, and the names of the others."""
    kept: list[Element] = []
    names: list[str] = []
    for child in element.children:
        if child.value or child.role in ("textbox", "tablist", *_DIALOGS) or _SAYS_SOMETHING.intersection(child.states):
            kept.append(child)
            continue
        inner, inner_names = _split(child)
        kept += inner
        is_usable = child.name and "disabled" not in child.states
        names += [quoted(clipped(child.name, 60)) if is_usable else "", *inner_names]
    return kept, names


def _size(element: Element) -> int:
    return sum(1 for _ in element.walk()) - 1


def _shows_content(bar: Element) -> bool:
    """Whether it has a document or an open menu. In Qt the bar's own entries are menu items too."""
    return any(
        inner.role in ("document", "menuitem")
        for entry in bar.children
        for inner in entry.walk()
        if inner is not entry or entry.role == "document"
    )

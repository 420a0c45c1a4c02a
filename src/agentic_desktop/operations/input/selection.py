"""What else is selected beside an item. The next command, such as Delete, would act on that too."""

from agentic_desktop.model.elements import Element
from agentic_desktop.model.text import quoted
from agentic_desktop.operations.input.element_target import ROW_ROLES, ElementTarget
from agentic_desktop.operations.observation.trees import WindowTree

_MOST_NAMED = 5


async def note_on_others(target: ElementTarget) -> str | None:
    """Of those that are in view."""
    item = target.before
    if item.role not in ROW_ROLES or not (tree := await WindowTree.if_open(target.context, target.window)):
        return None
    views = [each for each in tree.root.walk() if each.role in ("list", "table", "tree") and _holds(each, item)]
    selected = [each for view in views[-1:] for each in view.walk() if "selected" in each.states]
    others = [each for each in selected if each.role == item.role and each.name and not _holds(each, item)]
    if item.role == "cell":
        others = _of_other_rows(others, item, tree, views[-1:])
    names = ", ".join(quoted(each.name) for each in others[:_MOST_NAMED]) + ", …" * (len(others) > _MOST_NAMED)
    return f"Also selected: {names}. `mouse click` selects one alone." if others else None


async def reports_no_selection(target: ElementTarget) -> bool:
    """Whether it is a tab in a list that marks none as selected, as libadwaita's do."""
    if target.before.role != "tab" or not (tree := await WindowTree.if_open(target.context, target.window)):
        return False
    lists = [each for each in tree.root.walk() if each.role == "tablist" and _holds(each, target.before)]
    return bool(lists) and not any("selected" in each.states for each in lists[-1].walk())


def _of_other_rows(cells: list[Element], item: Element, tree: WindowTree, views: list[Element]) -> list[Element]:
    """A whole row is selected with any of its cells."""
    if row := next((each for each in tree.root.walk() if each.role == "row" and _holds(each, item)), None):
        return [cell for cell in cells if not _holds(row, cell)]
    columns = sum(each.role == "columnheader" for view in views for each in view.walk())
    return cells if len(cells) >= columns else []


def _holds(outer: Element, inner: Element) -> bool:
    return any(each.handle == inner.handle for each in outer.walk())

import itertools
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentic_desktop.model.elements import Element, Identifiers
from agentic_desktop.model.errors import DesktopError
from agentic_desktop.model.geometry import Rect
from agentic_desktop.operations.targeting.cells import name_of, parse_range
from agentic_desktop.operations.targeting.selectors import Selector

_handles = map(str, itertools.count())


def element(role, name="", *children, handle=None, **more):
    return Element(handle=handle or next(_handles), role=role, name=name, children=list(children), **more)


TREE = element(
    "window",
    "Editor",
    element("button", "Save", handle="outer", states=("disabled",)),
    element(
        "dialog",
        "Save changes?",
        element("textbox", value="notes.txt", handle="name", identifiers=Identifiers("a.b.file", ("wide",), "Name")),
        element("button", "Save…", handle="inner"),
        element("button", "Don't Save", handle="discard"),
    ),
)


@pytest.mark.parametrize(
    ("selector", "handles"),
    [
        ('button "save"', ["outer", "inner"]),
        ("DIALOG > Button 'Save'", ["inner"]),
        ('button "Save" enabled', ["inner"]),
        ('button ~"save" nth=3', ["discard"]),
        ("button nth=1/2", []),
        ("#file", ["name"]),
        ('.wide placeholder="name" value~".txt"', ["name"]),
        ("button > textbox", []),
    ],
)
def test_what_a_selector_matches(selector, handles):
    assert [found.handle for found in Selector(selector).matches(TREE)] == handles


@given(st.text(max_size=30).filter(str.strip))
def test_any_name_can_be_selected(name):
    assert Selector(f"button {json.dumps(name)}").matches(element("button", name))


@given(st.text("button>\"'~#.=nth1/ \\", max_size=20))
def test_any_text_is_a_selector_or_a_typed_error(text):
    try:
        outcome = Selector(text).parts
    except DesktopError as error:
        outcome = error.code == "invalid"
    assert outcome


@given(st.builds(Rect, st.integers(0, 16_000), st.integers(0, 1_000_000), st.integers(1, 40), st.integers(1, 50)))
def test_a_range_of_cells_reads_back(area):
    assert parse_range(name_of(area).lower()) == area


def test_a_range_as_a_spreadsheet_writes_it():
    assert parse_range("$AB$3 : Z1") == Rect(25, 0, 3, 3)


def test_a_file_is_found_without_the_kind_that_nautilus_adds():
    names = "Dr. Who. File", "Dr. Folder. Starred", "Dr. Who", "Dr. No"
    view = element("table", "", *(element("cell", name, handle=name) for name in names))
    assert [found.handle for found in Selector('cell "Dr"').matches(view)] == ["Dr. Folder. Starred"]
    assert [found.handle for found in Selector('cell "Dr. Who"').matches(view)] == ["Dr. Who. File", "Dr. Who"]

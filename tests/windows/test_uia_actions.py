"""Acting through each pattern, against fakes."""

import pytest

from agentic_desktop.conformance.stage import refused
from agentic_desktop.model.errors import Code
from support.windows import uia_scene
from support.windows.uia_fakes import Widget
from support.windows.uia_patterns import (
    ExpandCollapse,
    Invoke,
    Legacy,
    RangeValue,
    Scroll,
    ScrollItem,
    SelectionItem,
    Toggle,
    Value,
)

scene = uia_scene.scene


def acts(widget):
    return [call for call in widget.calls if call not in ("FindAll", "CurrentValue")]


@pytest.mark.parametrize(
    ("kind", "patterns", "facts", "wanted"),
    [
        ("Button", [Invoke, Legacy], {}, "Invoke"),
        ("Button", [ExpandCollapse], {"expansion": 1}, "Collapse"),
        ("CheckBox", [Invoke, Toggle], {"toggled": 0}, "Toggle"),
        ("MenuItem", [Invoke, Toggle], {"toggled": 1}, "Invoke"),
        ("MenuItem", [Invoke, ExpandCollapse], {"expansion": 0}, "Expand"),
        ("ListItem", [Invoke, SelectionItem], {}, "Select"),
        ("Group", [lambda: Legacy(action="Press")], {}, "DoDefaultAction"),
    ],
)
def test_a_click_does_what_one_of_the_pointer_would(scene, kind, patterns, facts, wanted):
    scene.part.click(scene.handle(widget := Widget(kind, "It", *(make() for make in patterns), **facts)))
    assert acts(widget) == [wanted]


def test_a_control_has_its_accelerator_and_its_id(scene):
    handle = scene.handle(Widget("MenuItem", "It", Invoke(), accelerator="Strg+V", id="Paste"))
    (control,) = scene.part.controls([handle])
    assert (control.role, control.shortcuts, control.id, control.opens_menu) == (
        "menuitem",
        ("Strg+V",),
        "Paste",
        False,
    )


@pytest.mark.parametrize(("kind", "pattern"), [("Edit", Invoke), ("Text", Legacy)])
def test_a_field_is_not_submitted_nor_a_label_pressed(scene, kind, pattern):
    with refused(Code.UNSUPPORTED):
        scene.part.click(scene.handle(widget := Widget(kind, "It", pattern())))
    assert acts(widget) == []


@pytest.mark.parametrize(
    ("action", "pattern", "wanted"),
    [
        ("focus", Invoke, "SetFocus"),
        ("select", SelectionItem, "Select"),
        ("select", Legacy, "LegacySelect 2"),
        ("expand", ExpandCollapse, "Expand"),
        ("collapse", ExpandCollapse, "Collapse"),
        ("reveal", ScrollItem, "ScrollIntoView"),
        ("show_menu", Invoke, "ShowContextMenu"),
    ],
)
def test_each_action_is_done_once(scene, action, pattern, wanted):
    scene.part.perform(scene.handle(widget := Widget("TreeItem", "It", pattern())), action)
    assert acts(widget) == [wanted]


@pytest.mark.parametrize("action", ["select", "expand", "collapse", "reveal", "cancel"])
def test_an_action_without_its_pattern_is_unsupported(scene, action):
    with refused(Code.UNSUPPORTED):
        scene.part.perform(scene.handle(Widget("Button", "It", Invoke())), action)


def test_cancelling_closes_the_menu_that_it_is_in(scene):
    item = Widget("MenuItem", "Save")
    opener = Widget("MenuItem", "File", ExpandCollapse(expansion=1), Widget("Menu", "", item))
    scene.part.perform(scene.handle(item, inside=opener), "cancel")
    assert acts(opener) == ["Collapse"]


def test_a_disabled_control_refuses_plainly(scene):
    with refused(Code.FAILED, delivery="none"):
        scene.part.click(scene.handle(Widget("Button", "It", Invoke(), enabled=False)))


@pytest.mark.parametrize("pattern", [Value, Legacy])
@pytest.mark.parametrize("value", ["a你好😀b", ""])
def test_a_text_is_set(scene, pattern, value):
    scene.part.set_value(scene.handle(widget := Widget("Edit", "It", pattern(value="old"))), value)
    assert widget.facts["value"] == value


def test_a_password_is_set_without_being_read(scene):
    scene.part.set_value(scene.handle(widget := Widget("Edit", "It", Value(value="old"), password=True)), "new")
    assert (widget.facts["value"], widget.calls) == ("new", ["SetValue"])


@pytest.mark.parametrize(("kind", "pattern"), [("Edit", Value), ("ComboBox", Value), ("Slider", RangeValue)])
def test_what_is_read_only_is_not_set(scene, kind, pattern):
    widget = Widget(kind, "It", pattern(value="", number=0), read_only=True)
    with refused(Code.UNSUPPORTED):
        scene.part.set_value(scene.handle(widget), "1")
    assert acts(widget) == []


def test_a_slider_takes_only_numbers_in_its_range(scene):
    handle = scene.handle(widget := Widget("Slider", "It", RangeValue(number=0, low=-1, high=10)))
    for bad in ("11", "-2", "nan", "loud", ""):
        with refused(Code.INVALID):
            scene.part.set_value(handle, bad)
    scene.part.set_value(handle, "2.5")
    assert (acts(widget), scene.read(handle).value) == (["SetValue"], "2.5")


class TestScrolling:
    def test_the_nearest_view_that_goes_that_way_is_moved(self, scene):
        inner = Widget("List", "Inner", Scroll(across=0), item := Widget("ListItem", "It"))
        handle = scene.handle(item, inside=(outer := Widget("Pane", "Outer", Scroll(across=0, down=0), inner)))
        assert (scene.part.scroll(handle, "vertical", 0.5), scene.part.scroll(handle, "horizontal", 1)) == (0.5, 1)
        assert [(view.facts["across"], view.facts["down"]) for view in (inner, outer)] == [(100, -1), (0, 50)]

    def test_without_one_it_is_unsupported(self, scene):
        with refused(Code.UNSUPPORTED):
            scene.part.scroll(scene.handle(Widget("List", "It", Scroll(across=0))), "vertical", 1)

    @pytest.mark.parametrize("y", [5, 1234, 1975])
    def test_qt_is_scrolled_by_its_bar(self, scene, y):
        def follow():
            button.facts["bounds"] = (0, y - bar.facts["number"], 80, 20)

        button = Widget("Button", "It", bounds=(0, y, 80, 20))
        bar = Widget("ScrollBar", "", RangeValue(follow, number=0, low=0, high=1800), bounds=(190, 0, 10, 200))
        parts = Widget("Group", "", button), Widget("Group", "", bar)
        handle = scene.handle(button, inside=Widget("Group", "View", *parts, framework="Qt", bounds=(0, 0, 200, 200)))
        assert (scene.part.scroll(handle, "vertical", 0.25), bar.facts["number"]) == (0.25, 450)
        scene.part.perform(handle, "reveal")
        assert 0 <= button.facts["bounds"][1] <= 180
        with refused(Code.UNSUPPORTED):
            scene.part.scroll(handle, "horizontal", 1)

"""Selectors: an element described as the outline would print it, such as `dialog > button "Save"`."""

import json
import re
from collections.abc import Iterator
from typing import get_args

from msgspec import Struct
from msgspec.structs import replace

from agentic_desktop.model.elements import Element, ElementState, Identifiers, Role, Sought
from agentic_desktop.model.errors import DesktopError
from agentic_desktop.model.text import as_label, quoted
from agentic_desktop.operations.declaration import invalid

MAX_PARTS = 8
_STRING = r""" "(?:[^"\\]|\\.)*" | '[^']*' """
_TOKEN = re.compile(
    rf"""\s*(?: (?P<inside>>) | nth=(?P<nth>[1-9]\d{{0,5}})(?:/(?P<among>[1-9]\d{{0,5}}))?
    | (?P<sigil>[#.])(?P<word>{_STRING}|[^\s>"']+)
    | (?P<key>name|value|placeholder)?(?P<operator>[=~]?)(?P<text>{_STRING}) | (?P<bare>\w+) )""",
    re.VERBOSE | re.IGNORECASE,
)
# How Nautilus 50 names a file.
_FILE_AND_KIND = re.compile(r"(.+)\. (?:File|Folder)(?:\. Starred)?", re.DOTALL)
SYNTAX_HELP = (
    'A ref looks like e12. A selector has a role, "name" or ~"part of it", #id, .class, value="…", placeholder="…", '
    'states and nth=2, with > for "inside": `dialog > button "Save"`.'
)


class TextPattern(Struct):
    text: str
    partial: bool

    def matches(self, found: str | None) -> bool:
        if found is None:
            return False
        return self.text.casefold() in found.casefold() if self.partial else as_label(found) == as_label(self.text)


class Criteria(Struct):
    """One part of a selector: what a single element must match."""

    role: str | None = None
    name: TextPattern | None = None
    value: TextPattern | None = None
    placeholder: TextPattern | None = None
    id: str | None = None
    classes: list[str] = []
    states: list[str] = []
    # Its place among those that match, from 1, and how many those must be.
    nth: int | None = None
    among: int | None = None

    @property
    def needs_identifiers(self) -> bool:
        return bool(self.id or self.classes or self.placeholder)

    @property
    def sought(self) -> Sought:
        return Sought(self.role, tuple(re.findall(r"\w+", self.name.text.casefold())) if self.name else ())

    def needs_value(self, element: Element) -> bool:
        """Whether the element's value decides, so that a preview of it will not do."""
        return self.value is not None and replace(self, value=None).may_match(element)

    def may_match(self, element: Element) -> bool:
        """Whether it matches in all but the identifiers, which are expensive to read."""
        return (
            self.role in (None, element.role)
            and (self.name is None or any(map(self.name.matches, _names(element))))
            and (self.value is None or self.value.matches(element.value))
            and all(has_state(element, state) for state in self.states)
        )

    def matches(self, element: Element) -> bool:
        known = element.identifiers or Identifiers()
        return (
            self.may_match(element)
            # Qt's ids are paths, of which the last part is the author's.
            and self.id in (None, known.id, known.id.rpartition(".")[2])
            and set(self.classes) <= set(known.classes)
            # A browser makes it the name of a field that has no other.
            and (self.placeholder is None or self.placeholder.matches(known.placeholder or _field_name(element)))
        )


def _names(element: Element) -> tuple[str, ...]:
    """A file's cell also goes by the file's name alone."""
    if element.role == "cell" and (file := _FILE_AND_KIND.fullmatch(element.name)):
        return element.name, file[1]
    return (element.name,)


def _field_name(element: Element) -> str | None:
    return element.name if element.role == "textbox" else None


# States that a selector may name, and that mean the absence of another.
_OPPOSITES = {"enabled": "disabled", "unchecked": "checked", "unselected": "selected"}


def has_state(element: Element, state: str) -> bool:
    return _OPPOSITES[state] not in element.states if state in _OPPOSITES else state in element.states


class Selector:
    def __init__(self, text: str):
        self.text = text
        # Each is inside the one before.
        self.parts = [Criteria()]
        at, end = 0, len(text.rstrip())
        while at < end:
            if not (token := _TOKEN.match(text, at)):
                raise self._invalid(f"it cannot be read from character {at + 1} on")
            self._add(token)
            at = token.end()
        if Criteria() in self.parts or len(self.parts) > MAX_PARTS:
            raise self._invalid(f"it needs 1 to {MAX_PARTS} parts, none of them empty")

    @property
    def needs_identifiers(self) -> bool:
        return any(part.needs_identifiers for part in self.parts)

    @property
    def sought(self) -> Sought:
        """Anything, if an outer part is counted among its like."""
        return Sought() if any(part.nth for part in self.parts[:-1]) else self.parts[-1].sought

    def candidates(self, root: Element) -> Iterator[Element]:
        """The elements whose identifiers `matches` needs."""
        identified = [part for part in self.parts if part.needs_identifiers]
        return (element for element in root.walk() if any(part.may_match(element) for part in identified))

    def matches(self, root: Element) -> list[Element]:
        found, scope = [], list(root.walk())
        for part in self.parts:
            found = [element for element in scope if part.matches(element)]
            if part.nth:
                found = found[part.nth - 1 : part.nth] if part.among in (None, len(found)) else []
            inside = {inner.handle: inner for outer in found for child in outer.children for inner in child.walk()}
            scope = list(inside.values())
        return found

    def _add(self, token: re.Match[str]) -> None:
        part = self.parts[-1]
        if token["inside"]:
            self.parts.append(Criteria())
        elif token["nth"]:
            part.nth, part.among = int(token["nth"]), int(token["among"] or 0) or None
        elif token["sigil"] == "#":
            part.id = self._unquoted(token["word"])
        elif token["sigil"]:
            part.classes.append(self._unquoted(token["word"]))
        elif token["text"]:
            pattern = TextPattern(self._unquoted(token["text"]), partial=token["operator"] == "~")
            setattr(part, (token["key"] or "name").lower(), pattern)
        elif (word := token["bare"].lower()) in get_args(Role) and part.role is None:
            part.role = word
        elif word in get_args(Role):
            raise self._invalid(f"{quoted(word)} is a second role: write `> {word}` for an element inside the first")
        elif word in (*get_args(ElementState), *_OPPOSITES):
            part.states.append(word)
        else:
            raise self._invalid(f"{quoted(word, 40)} is not a role or a state, and a name needs quotes")

    def _unquoted(self, word: str) -> str:
        if word[0] != '"':
            return word.strip("'")
        try:
            return str(json.loads(word, strict=False))
        except ValueError:
            raise self._invalid("it has an invalid backslash escape") from None

    def _invalid(self, why: str) -> DesktopError:
        return invalid(f"{quoted(self.text)} is not a ref or a selector: {why}.", SYNTAX_HELP)

"""Saying what a reading lacks, and how to get it."""

from collections.abc import Iterable

from agentic_desktop.model.elements import Lack

_REASONS: dict[Lack, str] = {
    "scrollback": "The terminal does not expose all of its scrollback, and may give only the rows in view. "
    "Scroll it and read again.",
    "latest_rows": "The terminal gives only the oldest rows of its scrollback, which are not those in view. "
    "Use `screen read`, or send the output to a file.",
    "paragraphs": "The document goes on out of view. Use `document read`, or `find` with `offscreen`.",
    "margins": "The body text is whole, but headers, footers, notes and frames are exposed only while in view.",
    "slides": "Only the current slide is exposed. Go to another and read again.",
    "pages": "Some pages have no text: they are pictures, or are not loaded yet. Scroll to them, or use `screen read`.",
    "cells": "Only the cells in view were read. Use `table` for the others.",
    "changing": "It is still loading, or changed while it was read. Read it again.",
    "controls": "The application does not expose some of the controls that it shows. "
    "Use `screen capture` and `mouse` for those.",
    "rest": "Part of it was too much to read. Read a part by its `root`, or scroll and use `inspect`.",
}


def explain(lacks: Iterable[Lack | None], *reasons: str | None) -> str | None:
    """The reasons and those for the lacks as one text, or None if there are none."""
    return " ".join(dict.fromkeys(filter(None, [*reasons, *(_REASONS[lack] for lack in lacks if lack)]))) or None

"""python -m bench [DESKTOP[:SECTION,...]...]    Measures in the lab, and rewrites docs/performance.md."""

import os
import sys

from bench import page
from bench.lab import CHECKOUT, RESULTS, in_lab

_EVERYWHERE = ["starting", "screens", "snapshots", "steps", "typing", "stops"]
SECTIONS = {
    "xfce": [
        *_EVERYWHERE, "idling", "growth", "elements", "windows", "characters", "cells", "audit", "displays",
        "own_desktop",
    ],
    "gnome": _EVERYWHERE,
    "kde": _EVERYWHERE,
}  # fmt: skip
_FULL_HD = "1920x1080 1280x800 800x600"
_APART = {"displays": {"LAB_MONITORS": "11520x2160"}, "own_desktop": {"LAB_MONITORS": "1280x800", "LAB_NESTED": "1"}}


def measure(desktop, sections):
    logins = [([name for name in sections if name not in _APART], {"LAB_MONITORS": _FULL_HD})]
    logins += [([name], variables) for name, variables in _APART.items() if name in sections]
    command = ["env", "PYTHONPATH=tests", "/usr/local/layer/bin/python", "-m", "bench.measure"]
    return [in_lab(desktop, [*command, *names], **variables) for names, variables in logins if names]


def main(words):
    os.chdir(CHECKOUT)
    RESULTS.mkdir(parents=True, exist_ok=True)
    passed = []
    for desktop, _, chosen in (word.partition(":") for word in words or SECTIONS):
        passed += measure(desktop, chosen.split(",") if chosen else SECTIONS[desktop])
    page.rewrite(RESULTS, CHECKOUT / "docs")
    return not all(passed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

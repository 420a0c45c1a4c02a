"""python -m bench.measure SECTION...    In one of the lab's desktops. Each row is added to its share's results."""

import importlib
import json
import os
import sys
from contextlib import ExitStack
from pathlib import Path

from agentic_desktop.conformance.stage import Stage
from bench import comparison, own_desktop, scale, switch

_BY_MODULE = (
    (comparison.starting, comparison.screens, comparison.snapshots, comparison.steps, comparison.typing),
    (switch.stops, switch.idling, switch.growth, own_desktop.own_desktop),
    (scale.elements, scale.windows, scale.characters, scale.cells, scale.audit, scale.displays),
)
SECTIONS = {section.__name__: section for sections in _BY_MODULE for section in sections}


def main(names):
    desktop = os.environ["LAB_DESKTOP"]
    with importlib.import_module(f"support.rigs.{desktop}").running() as rig, ExitStack() as closing:
        stage = Stage(rig, closing)
        stage.set_up()
        for section in map(SECTIONS.get, names):
            rows = {}
            with comparison.both(stage, with_peer=desktop == "xfce" and section in _BY_MODULE[0]) as products:
                for title, figures in section(stage, products):
                    print(f"{desktop}, {title}: {figures}", flush=True)
                    rows[title] = figures
            Path(f"/run/share/{desktop}-{section.__name__}.json").write_text(json.dumps(rows))


if __name__ == "__main__":
    main(sys.argv[1:])

"""The applications that are measured."""

import re
import time
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from agentic_desktop.conformance.stage import until
from support import samples

SETTLING_SECONDS = 4


@dataclass
class Step:
    """A control to click, how to read its effect from each product's reply, and the effect of click n."""

    role: str
    name: str
    peers_label: str
    ours: Callable
    peers: Callable
    expected: Callable
    tool: str = "element"


def _shown(pattern):
    """For an effect that is in some element's name or value."""

    def ours(changes, _):
        return next(iter(re.findall(f'^[~+] .*"({pattern})"', changes, re.MULTILINE)), None)

    def peers(elements, _):
        texts = (element.get(part) or "" for element in elements for part in ("value", "label"))
        return next((text for text in texts if re.fullmatch(pattern, text)), None)

    return ours, peers


CHECK = Step(
    "checkbox",
    "checkbutton",
    "^checkbutton$",
    lambda changes, ref: " checked" in re.search(rf"~ {ref} .*", changes)[0],
    lambda elements, target: elements[target["element_index"]]["selected"],
    lambda count: count % 2 == 1,
)
DIGIT = Step("button", "7", "^7$", *_shown("77+"), lambda count: "7" * (count + 1))
MODE = Step(
    "button",
    "INSERT",
    "^(INSERT|OVERWRITE)$",
    *_shown("INSERT|OVERWRITE"),
    lambda count: ("INSERT", "OVERWRITE")[count % 2],
)
BUY = Step("button", "Bought", "^Bought", *_shown(r"Bought \d+"), lambda count: f"Bought {count}")


def shop_page(rows):
    """Eight elements a row."""
    row = '<tr><td>Article {0}<td><a href="#{0}">About {0}</a><td><input aria-label="Amount {0}" value="{0}">'
    row += "<td><button>Order {0}</button>"
    counter = "<button onclick=\"this.textContent = 'Bought ' + ++count\">Bought 0</button><script>count = 0</script>"
    return f"<!doctype html><title>Shop</title>{counter}<table border>{''.join(map(row.format, range(rows)))}</table>"


@contextmanager
def opened(stage, title, *command, files=None):
    """`files` are made in a folder, which `{}` in the command stands for."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for name, content in (files or {}).items():
            Path(folder, name).write_text(content)
        environ = stage.rig.environ | {"GSETTINGS_BACKEND": "memory", "XDG_STATE_HOME": folder}
        with samples.running([word.format(folder) for word in command], environ):

            def window():
                return next((w for w in stage.agent.windows.list().windows if title in w.title), None)

            stage.agent.windows.focus(until(window, title, 90).id)
            time.sleep(SETTLING_SECONDS)
            yield window()


def chromium(stage, rows=250):
    platform = "wayland" if "WAYLAND_DISPLAY" in stage.rig.environ else "x11"
    options = [*samples.QUIET_CHROMIUM, f"--ozone-platform={platform}", "--force-renderer-accessibility"]
    command = "chromium", *options, "--user-data-dir={}/profile", "--window-size=1200,760", "file://{}/shop.html"
    return opened(stage, "Shop", *command, files={"shop.html": shop_page(rows)})


def kwrite(stage):
    return opened(stage, "notes.txt", "kwrite", "{}/notes.txt", files={"notes.txt": "Some words.\n" * 500})


def mousepad(stage):
    return opened(stage, "typed.txt", "mousepad", "--disable-server", "{}/typed.txt", files={"typed.txt": ""})


def gtk3(stage):
    return opened(stage, "widget-factory", "gtk3-widget-factory")


def gtk4(stage):
    return opened(stage, "Widget Factory", "gtk4-widget-factory")


def calculator(stage):
    return opened(stage, "Calculator", "gnome-calculator", "--equation=7")


# By toolkit: the window, and its application's accessible name.
SNAPSHOTS = {
    "GTK 3": (gtk3, "gtk3-widget-factory"),
    "GTK 4": (gtk4, "gtk4-widget-factory"),
    "Qt": (kwrite, "kwrite"),
    "Chromium": (chromium, "Chromium"),
}
# The peer does not show whether GTK 4's toggles are on, so that step is in the calculator.
STEPS = {"GTK 3": (gtk3, CHECK), "GTK 4": (calculator, DIGIT), "Qt": (kwrite, MODE), "Chromium": (chromium, BUY)}
STEP_BY_MOUSE = calculator, replace(DIGIT, tool="mouse")

"""The rows in which the products take turns. Every result is checked."""

import json
import re
import subprocess
from collections import Counter
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path

from agentic_desktop.conformance.stage import until
from agentic_desktop.model.text import quoted
from bench import subjects
from bench.products import AGENT, Ours, Peer
from bench.timing import spread, timed
from support import samples
from support.rigs.session import EXECUTABLE

RUNS, QUICK_RUNS, SLOW_RUNS = 7, 31, 3
_CONTROLS = ("button", "checkbox", "combobox", "link", "radio", "slider", "spinbutton", "switch", "tab", "textbox")
TEXTS = {
    "ASCII": "Pack my box with 5 dozen Liquor Jugs, quickly! ",
    "mixed scripts": "Grüße, déjà vu, Привет 日本語 €5 😀 ",
}
# Wayland desktops give a key only to what one of the layouts has.
WAYLAND_TEXTS = TEXTS | {"mixed scripts": "Grüße aus Köln, Привет, мир! Café 5 € "}


def in_turns(products, runs, job):
    """`job` gives its own milliseconds. The first run warms up and is left out, and the order alternates."""
    times = {product: [] for product in products}
    sizes = {}
    for run in range(runs + 1):
        for product in products[:: -1 if run % 2 else 1]:
            times[product].append(job(product))
            sizes[product] = product.server.last_reply_bytes
    return {product.name: spread(times[product][1:]) | {"bytes": sizes[product]} for product in products}


def checked(work, check):
    def job(product):
        milliseconds, result = timed(partial(work, product))
        assert check(result), (product.name, result)
        return milliseconds

    return job


def starting(stage, products):
    def start(product):
        milliseconds, fresh = timed(lambda: type(product)(stage.rig.environ))
        fresh.server.close()
        return milliseconds

    yield "MCP start", in_turns(products, RUNS, start)
    shown = ("name", "description", "inputSchema")
    lists = {product.name: [{key: tool[key] for key in shown} for tool in product.server.tools] for product in products}
    compact = partial(json.dumps, separators=(",", ":"), ensure_ascii=False)
    sizes = {
        product.name: len((compact(lists[product.name]) + product.server.instructions).encode()) for product in products
    }
    yield "Tool list", {name: {"tools": len(tools), "bytes": sizes[name]} for name, tools in lists.items()}

    socket, environ = Path("/tmp/peer.socket"), Peer.offline(stage.rig.environ)
    commands = {
        "ours": [EXECUTABLE, "windows", "list", "--json", "--agent", AGENT],
        "peer": [Peer.PROGRAM, "call", "list_windows", "{}", "--socket", socket],
    }
    with ExitStack() as daemons:
        if len(products) > 1:
            daemons.enter_context(samples.running([Peer.PROGRAM, "serve", "--socket", socket], environ))
            until(socket.exists)
        call = checked(lambda p: subprocess.check_output(commands[p.name], env=environ), lambda out: b"fixture" in out)
        yield "One-shot CLI call", in_turns(products, QUICK_RUNS, call)


def screens(stage, products):
    size = stage.agent.screen.capture()

    def is_whole(picture):
        return picture.size == (size.width, size.height) and len(picture.getcolors(1 << 24)) > 100

    def lists_it(titles):
        return window.title in titles

    with subjects.gtk3(stage) as window:
        yield "List windows", in_turns(products, QUICK_RUNS, checked(lambda p: p.titles(), lists_it))
        yield "Screenshot as JPEG", in_turns(products, QUICK_RUNS, checked(lambda p: p.screenshot(), is_whole))
        yield "Screenshot as PNG", in_turns(products, QUICK_RUNS, checked(lambda p: p.screenshot(png=True), is_whole))
        width = products[0].scaled_screenshot(None).width
        scaled = checked(lambda p: p.scaled_screenshot(width), lambda picture: picture.width == width)
        yield "Screenshot at a model's size", in_turns(products, QUICK_RUNS, scaled)


def snapshots(stage, products):
    for toolkit, (subject, application) in subjects.SNAPSHOTS.items():
        with subject(stage) as window:
            products[0].snapshot(window)
            seen = stage.human.eyes.look(application)
            controls = Counter(each.name.strip() for each in seen if each.role in _CONTROLS and each.name.strip())
            assert controls
            _require_complete(products[0], window, controls)
            job = checked(partial(_snapshot, window), partial(_has_most, controls))
            yield f"Snapshot: {toolkit}", in_turns(products, RUNS, job)


def _snapshot(window, product):
    return product.snapshot(window)


def _has_most(controls, tree):
    return sum(name in tree for name in controls) > len(controls) / 2 or "more: inspect" in tree


def _require_complete(ours, window, controls):
    """Against a plain walk of all that shows, after following the outline's cuts."""
    lines, pending = set(), [{"window": window.id}]
    while pending:
        tree = ours.text("inspect", compact=False, **pending.pop())
        lines.update(map(str.strip, tree.splitlines()))
        pending += [{"root": ref, "offset": at} for ref, at in re.findall(r"inspect root=(\w+) offset=(\d+)", tree)]
    missing = [name for name, count in controls.items() if sum(quoted(name, 200) in line for line in lines) < count]
    assert not missing, missing


def steps(stage, products):
    for toolkit, (subject, step) in subjects.STEPS.items():
        with subject(stage) as window:
            yield f"Step: {toolkit}", in_turns(products, RUNS, _stepping(products[0], window, step))
    subject, step = subjects.STEP_BY_MOUSE
    with subject(stage) as window:
        yield "GTK 4's step by the mouse", in_turns(products, RUNS, _stepping(products[0], window, step))


def _stepping(ours, window, step):
    clicks = 0
    target = ours.target(window, step)

    def job(product):
        nonlocal clicks
        clicks += 1
        ours.snapshot(window)
        # Each of the peer's snapshots voids its earlier tokens.
        current = target if product is ours else product.target(window, step)
        return timed(lambda: product.step(window, step, current, step.expected(clicks)))[0]

    return job


def typed(stage, window, text, product):
    """Milliseconds until all of the text is in the window's field."""

    def type_it():
        product.type(window, text)
        until(lambda: stage.agent.element.get(field, limit=len(text) + 1).value == text, "the exact text")

    stage.agent.windows.focus(window.id)
    field = stage.agent.element.clear("textbox", window=window.id).ref
    return timed(type_it)[0]


def typing(stage, products):
    """Only one server runs at a time, since GTK takes keys more slowly while either listens to it."""

    def alone(window, text, product):
        fresh = type(product)(stage.rig.environ)
        with closing(fresh.server):
            fresh.titles()
            product.server = fresh.server
            return typed(stage, window, text, fresh)

    for product in products:
        product.server.close()
    with subjects.mousepad(stage) as window:
        for kind, words in (WAYLAND_TEXTS if "WAYLAND_DISPLAY" in stage.rig.environ else TEXTS).items():
            job = partial(alone, window, (words * 40)[:1000])
            yield f"1,000 keys: {kind}", in_turns(products, SLOW_RUNS, job)


@contextmanager
def both(stage, with_peer):
    products = [kind(stage.rig.environ) for kind in (Ours, Peer)[: 1 + with_peer]]
    try:
        yield products
    finally:
        for product in products:
            product.server.close()

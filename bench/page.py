"""The tables of docs/performance.md, each between its two marks. One without results stays as it is."""

import json
import statistics

from bench import chart

DESKTOPS = {"xfce": "X11", "gnome": "GNOME", "kde": "Plasma"}
_COMPARED = ("snapshots", "steps", "screens", "typing", "starting")
_SCALED = ("elements", "windows", "displays", "characters", "cells", "audit")


def _rows(results, desktop, *sections):
    return {
        title: figures
        for section in sections
        for title, figures in json.loads((results / f"{desktop}-{section}.json").read_text()).items()
    }


def table(headings, rows):
    lines = [headings, ["---", *["--:"] * (len(headings) - 1)], *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _number(value):
    return f"{value:,.0f}" if value >= 20 else f"{value:.1f}"


def _kilobytes(figures):
    return _number(figures["bytes"] / 1000)


def _ratios(rows):
    return {title: row["peer"]["ms"] / row["ours"]["ms"] for title, row in rows.items() if "ms" in row["ours"]}


def comparison(results):
    rows = _rows(results, "xfce", *_COMPARED)
    ratios, lines = _ratios(rows), []
    for title, ratio in ratios.items():
        ours, peer = rows[title]["ours"], rows[title]["peer"]
        sizes = ["", ""] if title in ("MCP start", "One-shot CLI call") else [_kilobytes(ours), _kilobytes(peer)]
        verdict = f"{ratio:.1f}× faster" if ratio >= 1 else f"**{1 / ratio:.1f}× slower**"
        lines.append([title, _number(ours["ms"]), _number(peer["ms"]), verdict, *sizes])
    means = [
        statistics.geometric_mean(ratio for title, ratio in ratios.items() if title.startswith(kind))
        for kind in ("Snapshot", "Step")
    ]
    ours, peer = rows["Tool list"]["ours"], rows["Tool list"]["peer"]
    return (
        table(["Work", "Ours, ms", "cua-driver, ms", "We are", "Our reply, kB", "Its reply, kB"], lines)
        + f"\n\nBy the geometric mean, a snapshot is {means[0]:.0f} times faster and a step {means[1]:.1f} times."
        + f"\nA model is given {ours['tools']} tools and instructions in {_kilobytes(ours)} kB,"
        + f" against {peer['tools']} in {_kilobytes(peer)} kB."
    )


def wayland(results):
    gnome, kde = (_rows(results, desktop, *_COMPARED) for desktop in ("gnome", "kde"))
    timed = [title for title, row in gnome.items() if "ms" in row["ours"]]
    return table(
        ["Work", "GNOME, ms", "Plasma, ms"],
        [[title, *(_number(rows[title]["ours"]["ms"]) for rows in (gnome, kde))] for title in timed],
    )


def switch(results):
    def cell(figures):
        return f"{_number(figures['p95'])} ({_number(figures['worst'])})"

    each = [_rows(results, desktop, "stops") for desktop in DESKTOPS]
    lines = [[title, *(cell(rows[title]["ours"]) for rows in each)] for title in each[0]]
    return table(["Milliseconds at p95 (and at worst)", *DESKTOPS.values()], lines)


def idle(results):
    lines = [
        [title, f"{row['ours']['cpu']:.2f}", _number(row["ours"]["mb"]), f"{row['ours']['workers_mb']:.0f}"]
        for title, row in _rows(results, "xfce", "idling").items()
    ]
    ((calls, row),) = _rows(results, "xfce", "growth").items()
    lines += [[f"{when.capitalize()} {calls}", "", *map("{:.1f}".format, row["ours"][when])] for when in row["ours"]]
    return table(["", "Broker and control, % of a core", "Their MB", "The workers' MB"], lines)


def scale(results):
    lines = [
        [
            title,
            *(_number(row[size]["ms"]) for size in row),
            f"{row['tenfold']['ms'] / row['usual']['ms']:.1f}×",
            *(_number(row[size]["mb"]) for size in row),
        ]
        for title, row in _rows(results, "xfce", *_SCALED).items()
    ]
    return table(["Job", "Usual, ms", "Large, ms", "Growth", "Usual, MB", "Large, MB"], lines)


def own_desktop(results):
    rows = _rows(results, "xfce", "own_desktop").items()
    lines = [[title, _number(row["own"]), _number(row["users"]) if row["users"] else ""] for title, row in rows]
    return table(["", "Its own desktop", "The user's, on X11"], lines)


def replace_block(path, name, content):
    text, opening, closing = path.read_text(encoding="utf-8"), f"<!-- {name} -->\n", f"<!-- /{name} -->"
    text = f"{text.partition(opening)[0]}{opening}\n{content}\n\n{closing}{text.partition(closing)[2]}"
    path.write_text(text, encoding="utf-8")


def rewrite(results, docs):
    for block in (comparison, wayland, switch, idle, scale, own_desktop):
        try:
            replace_block(docs / "performance.md", block.__name__, block(results))
        except FileNotFoundError:
            continue
        if block is comparison:
            drawing = chart.draw(_ratios(_rows(results, "xfce", *_COMPARED)))
            (docs / "images/speed.svg").write_text(drawing, encoding="utf-8")

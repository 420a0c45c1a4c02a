"""python -m bench.tasks [DESKTOP...]    Runs the tasks' references, and rewrites their figures in docs/performance.md.

With CLIENT and MODEL set, that client and model get the tasks instead, and the figures are printed.
With ONLY set, as to `writer or calc`, only those tasks run, and the figures are printed.
"""

import os
import statistics
import sys
from xml.etree import ElementTree

from tasks import relay

from bench import page
from bench.lab import CHECKOUT, RESULTS, in_lab

# Each client's API: what its variables start with, and its usual address.
_ANTHROPIC = "ANTHROPIC", "https://api.anthropic.com"
_APIS = {"claude-code": _ANTHROPIC, "opencode": _ANTHROPIC, "codex": ("OPENAI", "https://api.openai.com")}
DESKTOPS = {
    "xfce": "X11", "gnome": "GNOME 48", "gnome@forky": "GNOME 50", "kde": "Plasma 6.3", "kde@forky": "Plasma 6.7",
    "own:gnome": "Own desktop, from GNOME", "own:kde": "Own desktop, from Plasma",
}  # fmt: skip
_FIGURES = "calls", "errors", "characters", "seconds"


def run(desktop, file, **variables):
    """Each task's figures, and whether it passed."""
    (report := RESULTS / f"{desktop}-tasks.xml").unlink(missing_ok=True)
    options = "-q", "--tb=short", "-pno:cacheprovider", f"-k{os.environ.get('ONLY') or 'test'}"
    in_lab(desktop, ["pytest", *options, f"--junitxml=/run/share/{report.name}", f"tests/tasks/{file}"], **variables)
    return {
        case.get("name").partition("[")[2].rstrip("]"): dict.fromkeys(_FIGURES, 0)
        | {each.get("name"): float(each.get("value")) for each in case.iter("property")}
        | {"passed": all(case.find(outcome) is None for outcome in ("failure", "error", "skipped"))}
        for case in ElementTree.parse(report).iter("testcase")
    }


def summary(results):
    def column(tasks):
        calls, errors, characters, seconds = (sum(task[name] for task in tasks) for name in _FIGURES)
        return {
            "Tasks passed": f"{sum(task['passed'] for task in tasks)} of {len(tasks)}",
            "Failed, though no call did": str(
                sum(bool(t["calls"]) and not (t["passed"] or t["errors"]) for t in tasks)
            ),
            "Calls": f"{calls:,.0f}",
            "Calls for a task, median": f"{statistics.median(task['calls'] for task in tasks):.0f}",
            "Errors": f"{errors:.0f} ({errors / max(calls, 1):.1%})",
            "Characters in replies": f"{characters:,.0f}",
            "Seconds": f"{seconds:,.0f}",
        }

    columns = [column(list(tasks.values())) for tasks in results.values()]
    rows = [[title, *(each[title] for each in columns)] for title in columns[0]]
    failed = [f"`{name}` on {DESKTOPS[d]}" for d in results for name, task in results[d].items() if not task["passed"]]
    return f"{page.table(['', *map(DESKTOPS.get, results)], rows)}\n\nFailed: {', '.join(failed) or 'none'}."


def evaluate(client, desktops):
    if client not in _APIS:
        sys.exit(f"CLIENT must be one of {', '.join(_APIS)}.")
    vendor, address = _APIS[client]
    model, key = os.environ.get("MODEL"), os.environ.get(f"{vendor}_API_KEY")
    if not (model and key):
        sys.exit(f"Set MODEL to a model's exact name, and {vendor}_API_KEY to your key. The calls are billed to you.")
    with relay.outside(RESULTS / "model.sock", os.environ.get(f"{vendor}_BASE_URL") or address, key) as models:
        results = {desktop: run(desktop, "evaluation.py", LAB_CLIENT=client, LAB_MODEL=model) for desktop in desktops}
    pinned = next(line for line in (CHECKOUT / "lab/clients.txt").read_text().split() if client in line)
    print(f"{client} {pinned.rpartition('@')[2].partition('-')[0]}, with {', '.join(sorted(models)) or 'no model'}\n")
    print(summary(results))


def main(desktops):
    os.chdir(CHECKOUT)
    RESULTS.mkdir(parents=True, exist_ok=True)
    if unknown := set(desktops).difference(DESKTOPS):
        sys.exit(f"The tasks run on {', '.join(DESKTOPS)}, and not on {', '.join(unknown)}.")
    if client := os.environ.get("CLIENT"):
        return evaluate(client, desktops or ["gnome"])
    results = {desktop: run(desktop, "test_references.py") for desktop in desktops or DESKTOPS}
    print(text := summary(results))
    if not (desktops or os.environ.get("ONLY")):
        page.replace_block(CHECKOUT / "docs/performance.md", "tasks", text)
    return not all(task["passed"] for tasks in results.values() for task in tasks.values())


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

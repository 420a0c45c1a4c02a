"""Runs the desktop suites on every desktop, and writes docs/compatibility.md from what passed.

certify.py [DESKTOP...]    Naming some runs only those, and leaves the page alone.
certify.py --short [DESKTOP...]    The part that CI runs. It leaves the page alone too.
certify.py --soak STOPS [DESKTOP...]    Only the soak, with that many stops among the desktops.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import compatibility_page

CHECKOUT = Path(__file__).parents[1]
LAB = CHECKOUT / "lab/lab"
# Reports, and the lab's screenshot of each failure.
RESULTS = CHECKOUT / "build/certify"
# Most of a suite's time is spent waiting for applications.
AT_ONCE = 2
Logins = Sequence[tuple[list[str], dict[str, str]]]
MOST_FAILURES = 5
# These get no second try.
_OF_THE_SWITCH = {"1", "9", "10", "11", "12", "13", "14", "15", "16"}
# There the fault handler reports errors that COM deals with itself, and can crash as it does.
_WINDOWS_PYTEST = ["winpython", "-m", "pytest", "-pno:faulthandler", "--timeout=100"]
_SUITE = ["tests/desktop"]
_NEW_USER = "tests/logins/test_new_user.py"
# Each desktop's logins: the arguments for pytest, and the lab's variables. They share one home.
_SET_UP: Logins = [([_NEW_USER, "-k", "setup"], {}), ([_NEW_USER, "-k", "next_login"], {})]
_FIRST_RUN: Logins = [(["tests/logins/test_first_run.py"], {})]
# The rest of the connectors' cases, and the vendors' fakes, are left to Xfce.
_STOPPING_CONNECTORS: Logins = [(["tests/services", "-k", "(_t11_ or _t14_) and not (google or microsoft)"], {})]
_OWN_DESKTOP = ["tests/own_desktop"], {"LAB_NESTED": "1"}
_LOGINS: Logins = [*_SET_UP, *_FIRST_RUN, (_SUITE, {}), *_STOPPING_CONNECTORS, _OWN_DESKTOP]
# The switch, and what depends on the window manager or the panel. The toolkits are left to Xfce.
_OF_THE_DESKTOP = (
    "test_conformance.py or test_own_panel.py or test_keymap.py or test_editor.py or test_clipboard.py or "
    "test_services.py or test_failures.py or test_logind.py or test_soak.py or test_pressure.py or TestT14 or _t14_"
)
_X11: Logins = [([*_SUITE, "-k", _OF_THE_DESKTOP], {}), *_STOPPING_CONNECTORS]
# The lab has Xfce's launcher on every desktop, where a user would have none.
_X11_NO_LAUNCHER: Logins = [([*_SUITE, "-k", f"({_OF_THE_DESKTOP}) and not launcher"], {}), *_STOPPING_CONNECTORS]
# These need `lab add-x11`.
X11_LOGINS: dict[str, Logins] = {
    "cinnamon": _X11_NO_LAUNCHER,
    "mate": _X11_NO_LAUNCHER,
    "lxqt": _X11,
    "kde_x11": _X11,
    "gnome_x11": [(["tests/logins/test_gnome_x11.py"], {}), *_X11_NO_LAUNCHER],
}
LOGINS: dict[str, Logins] = {
    "gnome": [*_LOGINS, (["tests/logins/test_whole_pixels.py"], {"LAB_MUTTER_FEATURES": "[]"})],
    "kde": [*_LOGINS, (["tests/logins/test_no_gpu.py"], {"LAB_KWIN_COMPOSE": "Q"})],
    "sway": _LOGINS,
    "labwc": [(["tests/logins/test_common_protocols.py"], {})],
    "xfce": [
        *((arguments, {}) for arguments in (_SUITE, ["tests/clients"], ["tests/services"], ["tests/website"])),
        ([*_OWN_DESKTOP[0], "-k", "not a_lock"], _OWN_DESKTOP[1]),  # It has no screen saver here.
    ],
    **X11_LOGINS,
    "wine": [(["tests/wine"], {}), (["tests/windows"], {})],
}
# A name can end in Debian's release, which is otherwise the stable one.
LOGINS |= {f"{name}@forky": LOGINS[name] for name in ("gnome", "kde", "sway", "labwc")} | {"hyprland@forky": _LOGINS}
# Mostly of code that all desktops share, so CI leaves them to Xfce.
_SHARED = "test_window.py test_controls.py test_job.py test_pressure.py test_copy_and_paste.py TestApplications"
_SHARED += " test_computer_use.py test_video.py"
# CI runs the rest of the conformance suite on the newer GNOME and Plasma.
_STOPS = "TestT9 TestT13"
_OF_SWAY = " ".join(path.name for path in (CHECKOUT / "tests/desktop/sway").glob("test_*.py"))
# Each case starts a large application, so CI runs only those that a desktop names below.
_IN_APPLICATIONS = " ".join(path.name for path in (CHECKOUT / "tests/desktop/applications").glob("test_*.py"))


def _suite(without: str, but: str) -> Logins:
    left_out = f"{without} test_workflows.py {_IN_APPLICATIONS}".split()
    return [([*_SUITE, "-k", f"not ({' or '.join(left_out)}) or {' or '.join(but.split())}"], {})]


def _only(names: str) -> Logins:
    return [([*_SUITE, "-k", " or ".join(names.split())], {})]


def _tasks(names: str) -> Logins:
    return [(["tests/tasks", "-k", " or ".join(names.split())], {})]


def _on_own_desktop(names: str) -> Logins:
    return [([*_OWN_DESKTOP[0], "-k", " or ".join(names.split())], _OWN_DESKTOP[1])]


SHORT: dict[str, Logins] = {
    "xfce": [
        *_suite(
            without="test_a_page test_soak.py",
            but="a_setting_is_verified qt_quick writer_beyond named_file search_off_screen "
            "test_sheets test_documents test_media",
        ),
        *_tasks("OrderInFirefox LookUpAnAmount CopyAnErrorFromKonsole claude-code"),
        (["tests/clients", "-k", "saves_a_file or gives_way_to_agents_add"], {}),
        (["tests/services"], {}),
        (["tests/website"], {}),
    ],
    "kde": [
        *_SET_UP[:1],
        *_suite(
            without=f"{_SHARED} test_conformance.py test_soak.py test_without_",
            but=f"{_STOPS} edit_and_save qt6-wayland tk_takes",
        ),
        *_tasks("AddRows WriteAFileInKonsole"),
        *_on_own_desktop(
            "test_confinement.py test_view.py ordinary_work hidden_entry follows_the TestT13 unsaved soak"
        ),
    ],
    "gnome": [
        *_SET_UP,
        *_suite(
            without=f"{_SHARED} test_conformance.py", but=f"{_STOPS} edit_and_save gtk4-wayland pinyin test_programs.py"
        ),
        *_tasks("RenameInNautilus AddParagraphs"),
        *_on_own_desktop("a_lock four_agents multi_line"),
    ],
    "gnome@forky": [
        *_SET_UP[:1],
        *_only("test_conformance.py test_layouts.py test_missing_apis.py test_accessibility_setting.py a_row_opens"),
    ],
    "kde@forky": _only("test_conformance.py test_screens_desktops.py gtk4-wayland"),
    "sway": [*_SET_UP, *_FIRST_RUN, *_only(f"test_conformance.py {_OF_SWAY} test_focus.py test_menus.py gtk3-x11")],
    "hyprland@forky": _only(f"{_STOPS} test_configuration.py test_cleared_clipboard.py test_focus.py"),
    "labwc": LOGINS["labwc"],
    "wine": [
        (["tests/wine", "-k", "test_layer.py or TestT3 or TestT14 or TestPictures or bounds_are"], {}),
        (["tests/windows"], {}),
    ],
}


def _parted(desktop: str) -> tuple[str, dict[str, str]]:
    name, _, release = desktop.partition("@")
    return name, {"LAB_SUITE": release or "trixie"}


def run_in_lab(desktop: str, logins: Logins) -> bool:
    printed, passed, (name, release) = [f"== {desktop}"], True, _parted(desktop)
    with tempfile.TemporaryDirectory() as home:

        def run(report: Path, arguments: list[str], variables: dict[str, str]) -> bool:
            options = "-q", "--tb=short", f"--maxfail={MOST_FAILURES}", f"--junitxml=/run/share/{report.name}"
            pytest = _WINDOWS_PYTEST if desktop == "wine" else ["pytest"]
            command = [str(LAB), "run", name, *pytest, *options, "-ocache_dir=/home/lab/.cache/pytest", *arguments]
            environ = os.environ | variables | release | {"LAB_SHARE": str(RESULTS), "LAB_USER_HOME": home}
            done = subprocess.run(command, env=environ, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
            printed.append(done.stdout)
            return done.returncode == 0

        for number, (arguments, variables) in enumerate(logins):
            report = RESULTS / f"{desktop}-{number}.xml"
            if not run(report, arguments, variables):
                # Wine's UI Automation can hang a Qt program, even the control. That ends the run with no report.
                hung = desktop == "wine" and not report.exists()
                again = hung or (Path(arguments[0]).is_dir() and may_try_again(report))
                passed &= again and run(report.with_suffix(".again"), [*arguments, "--last-failed"], variables)
    print(*printed, sep="\n", flush=True)
    return passed


def cases_in(report: Path) -> dict[str, ElementTree.Element]:
    cases = ElementTree.parse(report).iter("testcase") if report.exists() else ()
    return {f"{case.get('classname')}.{case.get('name')}": case for case in cases if case.find("skipped") is None}


def is_good(case: ElementTree.Element) -> bool:
    return all(case.find(outcome) is None for outcome in ("failure", "error"))


def rows_of(case: str) -> set[str]:
    name = case.partition("[")[0]
    return set(re.findall(r"(?:TestT|_t)(\d+)", name)) or {compatibility_page.row_of(name)}


def may_try_again(report: Path) -> bool:
    """Other people's applications now and then stall or crash. A dead desktop has left cases that never ran."""
    if report.exists() and "The desktop has died" in report.read_text(encoding="utf-8"):
        return False
    failed = [name for name, case in cases_in(report).items() if not is_good(case)]
    return 0 < len(failed) < MOST_FAILURES and all(rows_of(name).isdisjoint(_OF_THE_SWITCH) for name in failed)


def read_results(desktop: str) -> compatibility_page.Results:
    passed, conformance, retried = defaultdict(list), [], []
    for report in (RESULTS / f"{desktop}-{number}.xml" for number in range(len(LOGINS[desktop]))):
        again = cases_in(report.with_suffix(".again"))
        retried += [name.rpartition(".")[2] for name in again] if report.exists() else ["a run that hung"]
        for name, case in (cases_in(report) | again).items():
            for row in rows_of(name):
                passed[row].append(is_good(case))
            if "test_conformance" in name.split(".") and "own_desktop" not in name.split("."):
                conformance.append(is_good(case))
    return compatibility_page.Results(passed, conformance, retried, versions(desktop))


def versions(desktop: str) -> dict[str, str]:
    query = ["dpkg-query", "--show", "--showformat=${Package} ${source:Upstream-Version}\n"]
    quickest = "lxqt" if desktop in X11_LOGINS else "labwc"  # Of those with the same root.
    listed = subprocess.check_output([LAB, "run", quickest, *query], env=os.environ | _parted(desktop)[1], text=True)
    return dict(line.split() for line in listed.splitlines())


def soak_logins(desktop: str, stops: int) -> Logins:
    variables = {"LAB_SOAK_ROUNDS": str(stops), "LAB_SOAK_SEED": os.environ.get("SEED", "1")}
    set_up = [] if desktop == "xfce" else _SET_UP[:1]
    logins = [*set_up, (["tests/desktop/test_soak.py", "tests/desktop/test_pressure.py"], variables)]
    own = [(arguments, more | variables) for arguments, more in _on_own_desktop("soak")]
    return logins + own * (desktop in ("gnome", "kde"))


def main(chosen: list[str]) -> int:
    stops, chosen = (int(chosen[1]), chosen[2:]) if chosen[:1] == ["--soak"] else (0, chosen)
    plan, chosen = (SHORT, chosen[1:]) if chosen[:1] == ["--short"] else (LOGINS, chosen)
    os.chdir(CHECKOUT)
    shutil.rmtree(RESULTS, ignore_errors=True)
    RESULTS.mkdir(parents=True)
    desktops = chosen or [name for name in plan if not (stops and _parted(name)[0] in ("wine", "labwc", *X11_LOGINS))]
    logins = [soak_logins(name, -(-stops // len(desktops))) if stops else plan[name] for name in desktops]
    with ThreadPoolExecutor(AT_ONCE) as threads:
        outcomes = threads.map(run_in_lab, desktops, logins)
    failed = [name for name, passed in zip(desktops, outcomes, strict=True) if not passed]
    if plan is LOGINS and not (chosen or stops):
        results = {desktop: read_results(desktop) for desktop in compatibility_page.DESKTOPS | compatibility_page.NEWER}
        Path("docs/compatibility.md").write_text(compatibility_page.render(results), encoding="utf-8")
    print(f"Failed: {', '.join(failed)}. See {RESULTS}." if failed else "Every desktop passed.")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

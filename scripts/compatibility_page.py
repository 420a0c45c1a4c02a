"""The text of docs/compatibility.md."""

import re
from collections.abc import Iterable, Mapping
from importlib import metadata
from typing import NamedTuple

_SHARED = "at-spi2-core libgtk-3-0t64 libgtk-4-1 chromium firefox-esr libreoffice-calc xwayland xdg-dbus-proxy"
_PORTAL = "xdg-desktop-portal libei1 pipewire"
# Each one's title, and the packages whose versions matter.
DESKTOPS = {
    "gnome": (
        "GNOME",
        f"gnome-shell xdg-desktop-portal-gnome {_PORTAL} ibus gnome-text-editor gnome-calculator nautilus",
    ),
    "kde": ("Plasma", f"kwin-wayland plasma-workspace xdg-desktop-portal-kde {_PORTAL} kwrite kcalc dolphin"),
    "sway": ("Sway", "sway swaylock mako-notifier mousepad thunar"),
    "xfce": ("Xfce on X11", "xfwm4 xfce4-panel xfce4-notifyd xvfb mousepad thunar"),
    "cinnamon": ("Cinnamon", "cinnamon muffin xapp-sn-watcher cinnamon-screensaver"),
    "mate": ("MATE", "mate-panel marco mate-notification-daemon mate-screensaver"),
    "lxqt": ("LXQt", "lxqt-panel openbox lxqt-notificationd lxqt-runner"),
    "kde_x11": ("Plasma on X11", "kwin-x11 plasma-workspace kwrite"),
    "gnome_x11": ("GNOME on X11", "gnome-shell gnome-text-editor"),
    "wine": ("Wine", "wine"),
}
# Those of Debian testing.
NEWER = {
    "gnome@forky": ("GNOME", "gnome-shell xdg-desktop-portal at-spi2-core"),
    "kde@forky": ("Plasma", "kwin-wayland plasma-workspace xdg-desktop-portal at-spi2-core"),
    "sway@forky": ("Sway", "sway at-spi2-core"),
    "hyprland@forky": ("Hyprland", "hyprland at-spi2-core"),
}
TESTS = {
    "1": "Visible and Disabled after install, login, restart or crash",
    "2": "The same job by the CLI and by MCP",
    "3": "The mouse",
    "4": "The keyboard",
    "5": "Text is exact or refused, in each layout and toolkit",
    "6": "Open, type, copy, paste, save and reopen in an editor",
    "7": "Several displays, scales, rotation and hotplug",
    "8": "Changes of focus, stacking and layout",
    "9": "A stop halts input and releases only our holds",
    "10": "Nothing is seen after a stop",
    "11": "A stop ends browser, file, mail and calendar work",
    "12": "One agent at a time has the input lease",
    "13": "The emergency shortcut",
    "14": "Only the user widens access",
    "15": "A write is not repeated",
    "16": "Failures, lock, sleep and withdrawn consent revoke access",
    "19": "The website: routes, copy, download, the preview and accessibility",
    "test_workflows": "Whole jobs through MCP: an editor, a calculator, forms, Calc, files, a canvas",
    "test_controls": "Each kind of control in each toolkit",
    "test_clipboard": "The clipboard",
    "test_services": "Notifications, tray, launcher, settings, drawings and events",
    "test_window": "The control's window, by keyboard and accessibility",
    "test_browser": "The browser connector",
    "test_mail": "Mail: Dovecot and aiosmtpd, and fakes of Gmail and Graph",
    "test_calendar": "Calendars: Radicale, and fakes of Google Calendar and Graph",
    "test_accounts": "Accounts: gnome-keyring, TLS, and OAuth against the fakes",
    "own_desktop": "An agent's own desktop, started from this one",
    "clients": "Claude Code, Codex and OpenCode, with a scripted model",
    "windows": "The Windows adapter's parts and connectors, partly against fakes",
    "other": "Selectors, batches, windows, captures, consent and the switch",
}
NOT_ON_THE_REAL_SYSTEM = """\
**Neither the [Windows](windows.md) nor the [macOS](macos.md) adapter has yet run on the real system.** A pass under
Wine is not certification, and macOS has run only against a fake of its frameworks, in `make test-macos`."""
METHOD = """\
- Each test goes through the public client, and is judged by what the application received.
- The desktops are the real programs, with virtual displays and software rendering. No GPU or physical input device
  is tested. The user is a second set of virtual devices, and a display is attached by switching it on.
- logind and GDM are mocks, so sleep is only its signal. The lock screens are real, but Xfce's is a mock and LXQt
  has none. The lab starts each desktop's window manager, panel and services itself, with no login manager.
- The X11 desktops have one display. Of them, only Xfce runs the tests of toolkits and whole jobs.
  On Cinnamon, MATE and GNOME the test window hides its key times, so that another window can take the focus.
- The Wayland desktops run GTK 3, GTK 4, Qt 6, Chromium and Firefox, natively and through Xwayland, with us as
  the active layout. The layouts de, fr and ru are active only in a Qt window.
  The texts are in `tests/desktop/wayland`.
- The connectors' cases of T11 and T14 run on every Linux desktop, except those against Google's and Microsoft's fakes.
  Their other cases and the agent clients run only on Xfce. `make test` has the files.
- Wine leaves out the conformance cases that need what it lacks, mostly element actions. `tests/wine/conftest.py`
  lists them.
- A sandboxed application is a GTK one behind xdg-dbus-proxy. No real Flatpak is tested.
- There is no sound device, so `volume` and `muted` are untested. The window is tested through AT-SPI, not with Orca.
- Other versions of these desktops are untested. Of the input methods that compose, only IBus's Pinyin is tested.
"""


class Results(NamedTuple):
    # By test, whether each of its cases passed.
    passed: Mapping[str, list[bool]]
    # Whether each case of the conformance suite passed.
    conformance: list[bool]
    # The cases that failed at first, and were run once more.
    retried: list[str]
    versions: Mapping[str, str]


def row_of(case: str) -> str:
    """For a case that belongs to no numbered test."""
    parts = (re.sub(r"^(test_browser)_\w+", r"\1", part).replace("test_imap", "test_mail") for part in case.split("."))
    return next((part for part in parts if part in TESTS), "other")


def render(results: Mapping[str, Results]) -> str:
    titles = [title for title, _ in DESKTOPS.values()]
    outcomes = [
        [
            f"{f'T{test}: ' * test.isdecimal()}{meaning}",
            *(_cell(results[name].passed.get(test)) for name in DESKTOPS),
        ]
        for test, meaning in TESTS.items()
    ]
    conformance = [[title, _cell(results[name].conformance)] for name, (title, _) in DESKTOPS.items()]
    versions = [[title, _versions(results[name], packages)] for name, (title, packages) in DESKTOPS.items()]
    qt = f"Qt {metadata.version('pyside6-essentials')}"
    versions.append(["All", f"{_versions(results['gnome'], _SHARED)}, {qt}"])
    retried = [f"`{case}` on {title}" for name, (title, _) in DESKTOPS.items() for case in results[name].retried]
    sections = [
        "# Compatibility",
        "`make certify` writes this page. [Desktops](desktops.md) says what each one cannot do.",
        NOT_ON_THE_REAL_SYSTEM,
        _table(["Cases passed", *titles], outcomes),
        "A case that fails is run once more, unless it is one of T1 or T9 to T16 on Linux. "
        f"That happened to: {', '.join(retried) or 'none'}.",
        "## T17: Windows and macOS",
        "Not met: it asks for the native workflow on the real systems. Its cases that passed under Wine, in Notepad: "
        f"{_cell([*results['wine'].passed.get('2', []), *results['wine'].passed.get('6', [])])}.",
        "## T18: the same conformance suite on every desktop",
        "These cases are among those above.",
        _table(["Desktop", "Conformance cases passed"], conformance),
        newer_desktops(results),
        "## Versions",
        _table(["Desktop", "Packages"], versions),
        "## Method",
        METHOD,
    ]
    return "\n\n".join(sections)


def newer_desktops(results: Mapping[str, Results]) -> str:
    rows = [
        [title, _cell(results[name].conformance), _versions(results[name], packages)]
        for name, (title, packages) in NEWER.items()
    ]
    return "\n\n".join([
        "## Newer desktops",
        _table(["On Debian testing", "Conformance cases passed", "Packages"], rows),
        "The parts that need only common Wayland protocols are tested on labwc. Vela gets those, and is untested.",
    ])  # fmt: skip


def _cell(cases: list[bool] | None) -> str:
    if not cases:
        return "not run"
    count = f"{sum(cases)} of {len(cases)}"
    return count if all(cases) else f"**{count}: failing**"


def _versions(results: Results, packages: str) -> str:
    return ", ".join(f"{package} {results.versions.get(package, 'unknown')}" for package in packages.split())


def _table(headings: list[str], rows: Iterable[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (headings, ["---"] * len(headings), *rows))

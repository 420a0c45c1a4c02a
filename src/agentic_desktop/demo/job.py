"""The demo's job, written against the public client as any script would be."""

import textwrap
from collections.abc import Callable
from pathlib import Path

from agentic_desktop import Code, DesktopError
from agentic_desktop.clients.python import Desktop
from agentic_desktop.own_desktop.servers import wait_for

TEXT = "Café, Spaß, señor\nПривет, мир\n你好，世界 こんにちは\nDone 😀\n"


def work(desktop: Desktop, document: Path, screenshot: Path, say: Callable[[str], None]) -> None:
    say(f"The layer starts {desktop.status().state}.")
    desktop.agents.add("demo", policy="desktop")
    say(f"Two prompts allowed the agent and enabled access. Now: {desktop.enable().state}.")
    desktop.tasks.start("Write a greeting and save it")

    editor = desktop.apps.launch("mousepad", timeout=60, require_verified=True).window
    assert editor is not None
    say(f"Launched Mousepad. Its window reads:\n{textwrap.indent(desktop.inspect(window=editor.id).tree, '    ')}")

    field = desktop.find(window=editor.id, role="textbox").elements[0]
    desktop.mouse.click(ref=field.ref, focus=True)
    typed = desktop.keyboard.type(window=editor.id, text=TEXT, via="keys", require_verified=True)
    say(f"Clicked {field.ref} and typed {typed.characters} characters with real keys: {typed.verification}.")

    _save_as(desktop, editor.id, document)
    if (saved := document.read_text(encoding="utf-8")) != TEXT:
        raise DesktopError(Code.FAILED, f"The saved file holds {saved!r} instead of {TEXT!r}.", "Please report this.")
    say(f"Saved it through the Save As dialog. The file holds exactly:\n{textwrap.indent(saved, '    ').rstrip()}")

    capture = desktop.screen.capture(window=editor.id, format="png")
    try:
        screenshot.write_bytes(capture.image)
    except OSError as error:
        message = f"{screenshot} cannot be written: {error.strerror}."
        raise DesktopError(Code.INVALID, message, "Choose another file with --output.") from None
    say(f"Wrote a {capture.width}x{capture.height} screenshot to {screenshot}")

    say(f"Switched it off. Now: {desktop.disable().state}.")
    try:
        desktop.keyboard.type(window=editor.id, text="too late")
    except DesktopError as refusal:
        if refusal.code != Code.DISABLED:
            raise
        say(f"The next call is refused with `{refusal.code}`: {refusal.message}")
    else:
        raise DesktopError(Code.FAILED, "A call went through after Disable.", "Please report this.")


def _save_as(desktop: Desktop, editor: str, document: Path) -> None:
    def focused() -> list[tuple[str, str]]:
        return [(window.id, window.title) for window in desktop.windows.list().windows if window.focused]

    desktop.keyboard.shortcut(window=editor, keys="Ctrl+S")
    wait_for("The Save As dialog", lambda: any(title == "Save As" for _, title in focused()))
    name = desktop.find(window="title:Save As", role="textbox").elements[0]
    desktop.element.set(name.ref, str(document))
    desktop.element.click(desktop.find(window="title:Save As", role="button", name="Save").elements[0].ref)
    wait_for("The saved file", lambda: any(id_ == editor and document.name in title for id_, title in focused()))

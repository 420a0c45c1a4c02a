"""Uploads and downloads. The browser is given no path of the human's, so the files connector's checks hold."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from playwright import async_api as playwright

from agentic_desktop.connectors.browser import gestures
from agentic_desktop.connectors.browser.tab import OpenTab
from agentic_desktop.connectors.files import passing
from agentic_desktop.connectors.files.confinement import Confinement
from agentic_desktop.connectors.files.threads import in_thread
from agentic_desktop.model.browser import MAX_UPLOAD_BYTES
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.files import Placed

_CHOOSER_MS, _DOWNLOAD_MS = 5000, 15_000
Confine = Callable[[], Confinement]


async def upload(tab: OpenTab, handle: str, paths: list[str], confine: Confine) -> bool:
    parcels = await in_thread(lambda: passing.read_all(confine(), paths, MAX_UPLOAD_BYTES))
    files = [playwright.FilePayload(name=each.name, mimeType=each.type, buffer=each.content) for each in parcels]
    element = await gestures.ready(tab, handle)
    try:
        async with tab.page.expect_file_chooser(timeout=_CHOOSER_MS) as opening:
            await gestures.click(element)
    except playwright.TimeoutError:
        raise DesktopError(Code.FAILED, "The click asked for no file.", "Look at the page.", "partial") from None
    chooser = await opening.value
    if len(files) > 1 and not chooser.is_multiple():
        raise DesktopError(Code.INVALID, "The field takes only one file.", "Give it one.", "partial")
    await chooser.set_files(files)
    with suppress(playwright.Error):
        return (await chooser.element.input_value()).endswith(files[0]["name"])
    return False


async def download(tab: OpenTab, handle: str, to: str, confine: Confine) -> Placed:
    await in_thread(lambda: passing.is_folder(confine(), to))  # Whatever would refuse it does so before the click.
    element = await gestures.ready(tab, handle)
    tab.wants_download = True
    try:
        async with tab.page.expect_download(timeout=_DOWNLOAD_MS) as starting:
            await gestures.click(element)
    except playwright.TimeoutError:
        tab.raise_if_refused()
        raise DesktopError(Code.FAILED, "The click began no download.", "Look at the page.", "partial") from None
    finally:
        tab.wants_download = False
    coming = await starting.value
    try:
        if await coming.failure():
            raise DesktopError(Code.FAILED, "The download failed.", "Its origin may not be granted.")
        return await in_thread(partial(_save, confine, await coming.path(), to, coming.suggested_filename, coming.url))
    except DesktopError as error:
        error.delivery = "partial"
        raise
    finally:
        with suppress(playwright.Error):
            await coming.cancel()
            await coming.delete()


def _save(confine: Confine, source: Path, to: str, suggested: str, url: str) -> Placed:
    with source.open("rb") as file:
        return passing.save(confine(), file, to, suggested, url)

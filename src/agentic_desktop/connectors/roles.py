"""Opens the worker roles that need no desktop. Each imports only its own libraries, and starts or contacts nothing."""

import shutil
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager

from agentic_desktop.model import extras
from agentic_desktop.sdk.adapter import Adapter, Opener, Role
from agentic_desktop.sdk.ledger import Ledger


def with_connectors(open_desktop: Opener, environ: Mapping[str, str]) -> Opener:
    @asynccontextmanager
    async def open_role(role: Role, ledger: Ledger) -> AsyncIterator[Adapter]:
        async with AsyncExitStack() as closing:
            adapter = Adapter(role)
            if role == "files":
                from agentic_desktop.connectors.files.part import GrantedFiles

                adapter.provide("files", GrantedFiles(environ), "In the folders that are granted.")
            elif role == "browser":
                _provide_browser(adapter, environ, closing)
            elif role in ("mail", "calendar"):
                provide_account_part(adapter, role, environ)
            elif role == "sign_in":
                from agentic_desktop.connectors.sign_in import AccountSignIn

                adapter.provide("sign_in", AccountSignIn(), "With the system's keyring.")
            elif role == "app_api":
                from agentic_desktop.app_apis.table import provide_app_apis

                provide_app_apis(adapter, closing)
            elif role == "scripts":
                _provide_scripts(adapter, closing)
            elif role == "video":
                _provide_video(adapter, environ)
            elif role == "ocr":
                adapter = _ocr_adapter()
            else:
                adapter = await closing.enter_async_context(open_desktop(role, ledger))
            yield adapter

    return open_role


def _why_missing(extra: str, feature: str) -> str | None:
    return extras.why_missing(extra, feature, "disable and enable access")  # A worker looks only as it starts.


def _provide_browser(adapter: Adapter, environ: Mapping[str, str], closing: AsyncExitStack) -> None:
    from agentic_desktop.connectors.browser.system import system

    system.end_children_with_worker()
    if reason := _why_missing("browser", "The browser"):
        adapter.lack("browser", reason)
    elif (installed := next(system.installed(environ), None)) is None:
        adapter.lack("browser", "The browser needs Chromium, Chrome or Edge, and none is installed.")
    else:
        from agentic_desktop.connectors.browser.part import Browsers

        adapter.provide("browser", browsers := Browsers(installed, environ), f"{installed.program}, by Playwright.")
        closing.callback(browsers.cut_off)


def _provide_scripts(adapter: Adapter, closing: AsyncExitStack) -> None:
    if reason := _why_missing("scripts", "Running a script"):
        return adapter.lack("scripts", reason)
    from agentic_desktop.connectors.scripts.part import SandboxedScripts

    adapter.provide("scripts", scripts := SandboxedScripts(), "In Monty's sandbox.")
    closing.push_async_callback(scripts.close)
    return None


def _provide_video(adapter: Adapter, environ: Mapping[str, str]) -> None:
    if not (program := shutil.which("ffmpeg")):
        return adapter.lack("video", "Videos need the program ffmpeg. Install it, then disable and enable access.")
    from agentic_desktop.connectors.video import FfmpegEncoder

    return adapter.provide("video", FfmpegEncoder(program, environ), "MP4 and WebM, by ffmpeg.")


def provide_account_part(adapter: Adapter, role: Role, environ: Mapping[str, str]) -> None:
    if reason := _why_missing(role, role.capitalize()):
        adapter.lack(role, reason)
    elif role == "mail":
        from agentic_desktop.connectors.mail.part import AccountMail

        adapter.provide("mail", AccountMail(environ), "IMAP with SMTP, Gmail and Microsoft Graph.")
    else:
        from agentic_desktop.connectors.calendar.part import AccountCalendars

        adapter.provide("calendar", AccountCalendars(), "CalDAV, Google Calendar and Microsoft Graph.")


def _ocr_adapter() -> Adapter:
    adapter = Adapter("rapidocr")
    if reason := _why_missing("ocr", "Reading text from images"):
        adapter.lack("ocr", reason)
    else:
        from agentic_desktop.imaging.recognition import RapidRecognizer

        adapter.provide("ocr", RapidRecognizer(), "RapidOCR, on this machine.")
    return adapter

"""One agent's browser: its process, its proxy and its tabs."""

import asyncio
import os
import shutil
from collections.abc import Awaitable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from playwright import async_api as playwright

from agentic_desktop.connectors.browser.downloads import discard
from agentic_desktop.connectors.browser.installations import Installed
from agentic_desktop.connectors.browser.proxy import OriginProxy
from agentic_desktop.connectors.browser.system import system
from agentic_desktop.connectors.browser.tab import OpenTab
from agentic_desktop.model.browser import AGENT_BROWSER_FLAG, MAX_TABS, BrowserGrant, Launch
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.locations import Locations, make_private
from agentic_desktop.model.text import quoted
from agentic_desktop.own_desktop.address import PROXY_VARIABLE

# Whatever could pass by the proxy: UDP, and looking up names.
_PROXY_ONLY = (
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)
# With Playwright's own store for secrets, the browser would discard the user's cookies as unreadable.
_HIDING_THE_KEYRING = ("--password-store=basic", "--use-mock-keychain")
# Left to find out that there is no GPU, Chromium restarts its GPU process several times. Each restart queues an empty
# frame, and if Wayland has not configured the window yet, the first real frame stays behind those for good.
_WITHOUT_GPU = ("--disable-gpu",)
_EXIT_SECONDS, _POLL_SECONDS = 8, 0.05


class Session:
    def __init__(self, grant: BrowserGrant, launch: Launch, names: Iterator[str]):
        self.launch = launch
        self.proxy = OriginProxy(grant.origins, upstream=int(os.environ.get(PROXY_VARIABLE, 0)))
        self.tabs: dict[str, OpenTab] = {}
        self.current: str | None = None
        self.context: playwright.BrowserContext | None = None
        self._agent = grant.agent
        self._names = names

    async def start(self, driver: playwright.Playwright, installed: Installed, environ: Mapping[str, str]) -> None:
        profile = self._profile(installed, environ)
        await self._await_free(profile)
        # A driver that is killed leaves its folder behind, so it gets one that is emptied here.
        scratch = Locations.of(environ).browser_profile(self._agent) / "Unfinished"
        await asyncio.to_thread(shutil.rmtree, scratch, ignore_errors=True)
        make_private(scratch)
        gpu_options = _WITHOUT_GPU if self.launch.visible and system.lacks_gpu() else ()
        try:
            context = await driver.chromium.launch_persistent_context(
                profile,
                executable_path=installed.program,
                headless=not self.launch.visible,
                no_viewport=self.launch.visible,
                chromium_sandbox=True,
                args=(*_PROXY_ONLY, *gpu_options, AGENT_BROWSER_FLAG),
                ignore_default_args=_HIDING_THE_KEYRING if self.launch.humans_profile else (),
                proxy={"server": await self.proxy.start(), "bypass": "<-loopback>"},
                artifacts_dir=scratch,
                env=dict(environ),
                timeout=25_000,
            )
        except playwright.Error as error:
            self.proxy.cut_off()
            blames_sandbox = "sandbox" in error.message.partition("[err]")[2].lower()
            cause = " Its sandbox cannot be set up." if blames_sandbox else ""
            hint = "Chrome and Edge refuse automation in the usual profile. " if self.launch.humans_profile else ""
            raise DesktopError(
                Code.FAILED, f"{installed.program} did not start.{cause}", f"{hint}Ask the user."
            ) from None
        self.context = context
        context.set_default_timeout(0)  # The call has a deadline of its own.
        context.on("page", self._adopt)
        context.on("close", lambda _: self._ended())
        for page in context.pages:
            self._adopt(page)
        if context.browser:  # The user's profile may let a site read the clipboard, at a press of its own button.
            browser = await context.browser.new_browser_cdp_session()
            await browser.send("Browser.setPermission", {"permission": {"name": "clipboard-read"}, "setting": "denied"})

    async def new_tab(self) -> OpenTab:
        assert self.context
        if self.current is None and (blank := [tab for tab in self.tabs.values() if tab.page.url == "about:blank"]):
            return blank[0]
        if len(self.tabs) >= MAX_TABS:
            raise DesktopError(Code.BUSY, f"{MAX_TABS} tabs are open.", "Close one.")
        page = await self.context.new_page()
        return next(tab for tab in self.tabs.values() if tab.page is page)

    def tab(self, name: str | None) -> OpenTab:
        if tab := self.tabs.get((name or self.current or "").strip().lower()):
            return tab
        raise no_tab(name)

    async def quit(self) -> None:
        self.proxy.cut_off()
        if self.context:
            with suppress(playwright.Error):
                await self.context.close()
        self._ended()

    def _ended(self) -> None:
        self.proxy.cut_off()
        self.context, self.tabs = None, {}

    def _adopt(self, page: playwright.Page) -> Awaitable[None] | None:
        if len(self.tabs) >= MAX_TABS:
            return page.close()
        tab = OpenTab(next(self._names), page, lambda: self.proxy.origins)
        self.tabs[tab.id] = tab
        page.on("close", lambda _: self._forget(tab.id))
        page.on("download", self._downloading)
        return None

    def _downloading(self, download: playwright.Download) -> Awaitable[None] | None:
        """Hands a download to the call that awaits it, and discards any other."""
        for tab in self.tabs.values():
            if (wanted := tab.wanted_download) and not wanted.done() and download.page in (tab.page, *tab.popups):
                wanted.set_result(download)
                return None
        return discard(download)

    def _forget(self, name: str) -> None:
        self.tabs.pop(name, None)
        if self.current == name:
            self.current = next(reversed(self.tabs), None)

    def _profile(self, installed: Installed, environ: Mapping[str, str]) -> Path:
        if self.launch.visible and not system.has_display(environ):
            raise DesktopError(Code.UNSUPPORTED, "There is no display to show a browser on.", "Leave out `visible`.")
        if self.launch.humans_profile:
            if not installed.profile.is_dir():
                raise DesktopError(Code.NOT_FOUND, "The user has no profile in that browser.", "Use this agent's own.")
            return installed.profile
        make_private(profile := Locations.of(environ).browser_profile(self._agent))
        return profile

    async def _await_free(self, profile: Path) -> None:
        """Waits for the agent's last browser to exit, since a second one would only open a window in it."""
        for _ in range(1 if self.launch.humans_profile else int(_EXIT_SECONDS / _POLL_SECONDS)):
            if not system.is_in_use(profile):
                return
            await asyncio.sleep(_POLL_SECONDS)
        raise DesktopError(Code.BUSY, "Another browser has that profile open.", "Ask the user to close it.")


def no_tab(name: str | None) -> DesktopError:
    message = f"There is no tab {quoted(name)}." if name else "No tab is open."
    return DesktopError(Code.NOT_FOUND, message, "See `browser tabs`, or use `browser open`.")

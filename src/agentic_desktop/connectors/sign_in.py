"""The sign-in part. A secret is stored only after it has worked."""

from agentic_desktop.model.accounts import Account
from agentic_desktop.model.errors import DesktopError
from agentic_desktop.model.policies import CALENDAR_PERMISSIONS
from agentic_desktop.sdk.parts import SignIn


class AccountSignIn(SignIn):
    async def sign_in(self, account: Account, secret: str) -> Account:
        account.require_extras()
        from agentic_desktop.connectors.accounts import consent, vault

        await vault.require_open()
        if account.provider == "standard":
            await _try_servers(account, secret)
        else:
            account, secret = await consent.sign_in(account, secret)
        await vault.save(account, secret)
        return account

    async def forget(self, account: Account) -> None:
        account.require_extras()
        from agentic_desktop.connectors.accounts import vault

        await vault.forget(account)


async def _try_servers(account: Account, password: str) -> None:
    if account.imap:
        from agentic_desktop.connectors.mail import imap, smtp

        async with imap.opened(account, password) as mailbox:
            await mailbox.folders()
        if account.smtp:
            async with smtp.signed_in(account, password):
                pass
    if account.caldav:
        from agentic_desktop.connectors.calendar import caldav

        try:
            async with caldav.opened(account, password) as calendars:
                await calendars.calendars()
        except DesktopError as error:
            if account.has_mail:
                mail = ",".join(each for each in account.access if each not in CALENDAR_PERMISSIONS)
                error.hint += f" Its mail works: to connect only that, give `--access {mail}` and no `--caldav`."
            raise

import re
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from agentic_desktop.model.accounts import Account, Provider
from agentic_desktop.model.known_providers import is_microsoft_address, provider_of
from agentic_desktop.model.policies import ACCOUNT_PERMISSIONS, CALENDAR_PERMISSIONS, MAIL_PERMISSIONS, Permission
from agentic_desktop.model.product import COMMAND
from agentic_desktop.model.text import quoted, table
from agentic_desktop.operations.agents import Names
from agentic_desktop.operations.arguments import rules
from agentic_desktop.operations.arguments.addresses import address_of, header_text, server_url
from agentic_desktop.operations.declaration import SECRET, Arguments, Asking, Effect, Group, Operation, Seconds, invalid
from agentic_desktop.operations.layer import Layer

Name = Annotated[str, Meta(description="A name for it, such as `work`. Grants use that name.")]
Short = Annotated[str, Meta(max_length=500)]
_READING = (Permission.MAIL_READ, Permission.CALENDAR_READ)


class Connected(Struct):
    account: Account
    # The agents whose grants name it.
    agents: list[str]

    def __str__(self) -> str:
        name, access = self.account.name, ",".join(self.account.access)
        how = f"\nTo grant it: {COMMAND} agents update AGENT --accounts {name} --allow {access}"
        return f"{self.account.address} is connected as {name}, for {access}." + ("" if self.agents else how)


class AccountList(Struct):
    accounts: list[Connected]

    def __str__(self) -> str:
        rows = (
            (c.account.name, c.account.address, c.account.provider, ", ".join(c.account.access), ", ".join(c.agents))
            for c in self.accounts
        )
        headings = "name", "address", "provider", "access", "agents"
        return table(headings, rows, f"No accounts. See `{COMMAND} accounts add --help`.")


class Disconnected(Struct):
    name: str
    note: str | None

    def __str__(self) -> str:
        return f"{self.name} is disconnected. {self.note or 'Its secret is deleted from the keyring.'}"


class AddAccount(Arguments, kw_only=True):
    """Ask the user to connect a mail or calendar account. It grants no agent anything.

    Google and Microsoft sign in through the browser, with the user's own OAuth client. Any other account takes a
    password, and its servers unless the address is at a well-known provider such as Gmail, iCloud, Fastmail or Yahoo.
    Adding a name again signs in again.
    """

    PHRASE = "Connect an account"

    name: Name
    provider: Annotated[Provider, Meta(description="`standard` is IMAP, SMTP and CalDAV.")] = "standard"
    address: Annotated[Short, Meta(description="Its mail address.")] = ""
    imap: Annotated[Short, Meta(description="The server's name, or imaps://HOST:PORT, or imap:// for STARTTLS.")] = ""
    smtp: Annotated[Short, Meta(description="As for `imap`. A bare name means port 587 with STARTTLS.")] = ""
    caldav: Annotated[Short, Meta(description="The calendar server's URL.")] = ""
    user: Annotated[Short, Meta(description="The name to sign in with, if that is not the address.")] = ""
    client_id: Annotated[Short, Meta(description="The OAuth client's id.")] = ""
    secret: Annotated[Short, Meta(description="A password, or Google's client secret.", extra_json_schema=SECRET)] = ""
    access: Annotated[
        Names,
        Meta(
            description="The most that agents can be granted in it, such as `mail_read,mail_draft`. "
            "By default, what its servers offer, and with OAuth only reading."
        ),
    ] = ()
    scopes: Annotated[Short, Meta(description="OAuth scopes, in place of the minimum that `access` needs.")] = ""
    timeout: Seconds = 300

    async def run(self, layer: Layer) -> Connected:
        account, secret = self._account(), self.secret.rstrip("\r\n")
        if (known := account.known_provider) and known.app_password:
            secret = "".join(secret.split())  # It is shown in groups, and copied with the spaces between them.
        if not secret.isprintable():
            raise invalid("The secret has a line break or a control character.", "Give only the secret, on one line.")
        if not secret and self.provider != "microsoft":
            what = "a password" if self.provider == "standard" else "its client's secret"
            message = account.advice if known and known.app_password else f"A {self.provider} account needs {what}."
            raise invalid(message, "Type it in a terminal, or use `--from-file`.")
        return Connected(await layer.accounts.add(account, secret), await layer.accounts.holders(account.name))

    def secret_prompt(self) -> str:
        """The prompt at which a terminal asks for the secret. Wrong arguments are refused before anything is typed."""
        account = self._account()
        if self.provider != "standard":
            return "The OAuth client's secret, if it has one: "
        lines = f"The password goes to {', '.join(account.servers)}", account.advice, f"Password for {account.user}: "
        return "\n".join(filter(None, lines))

    def _account(self) -> Account:
        if not re.fullmatch(r"[a-z0-9][a-z0-9._@-]{0,79}", name := self.name.strip().lower()):
            raise invalid(f"{quoted(name)} cannot be an account's name.", "Use letters, digits, dots and dashes.")
        account = Account(
            name=name, provider=self.provider, address=self.address and address_of(self.address), access=()
        )
        account = self._standard(account) if self.provider == "standard" else self._oauth(account)
        account.require_extras()  # Before the user types a password and answers a prompt.
        return account

    def _standard(self, account: Account) -> Account:
        imap, smtp, caldav = map(server_url, ("imap", "smtp", "http"), (self.imap, self.smtp, self.caldav))
        if self.client_id or self.scopes:
            raise invalid("Only Google and Microsoft take an OAuth client.", "Name the `provider`.")
        if account.address and not (imap or smtp or caldav):
            imap, smtp, caldav = self._known_servers(account.address)
        if not (account.address and (imap or (caldav and not smtp))):
            raise invalid("The account needs an address and its servers.", "Give `address`, and `imap` or `caldav`.")
        mail = tuple(each for each in MAIL_PERMISSIONS if imap and (smtp or each is not Permission.MAIL_SEND))
        offered = mail + CALENDAR_PERMISSIONS if caldav else mail
        user = header_text(self.user.strip(), "The user") or account.address
        return replace(account, imap=imap, smtp=smtp, caldav=caldav, user=user, access=self._access(offered) or offered)

    def _known_servers(self, address: str) -> tuple[str, str, str]:
        """A known provider's servers: only those that `access` needs, since an app password may work for no others."""
        if is_microsoft_address(address):
            raise invalid(
                "Outlook and Hotmail take no password from other programs, so the provider must be Microsoft.",
                "Give `--provider microsoft --client-id ID`. docs/accounts.md says how to get the id.",
            )
        if not (known := provider_of(address)):
            raise invalid(
                f"The servers of {address.rpartition('@')[2]} are not known. Your provider's help pages name them.",
                "Give `imap` and `smtp`, or `caldav`. At Microsoft 365, give `--provider microsoft --client-id ID`.",
            )
        wanted = set(self._access(ACCOUNT_PERMISSIONS))
        if not known.caldav and not wanted.isdisjoint(CALENDAR_PERMISSIONS):
            way = "`--provider google --client-id ID`" if known.name == "Gmail" else "`imap`, `smtp` and `caldav`"
            raise invalid(f"By its address alone, {known.name} gives mail and no calendars.", f"For those, give {way}.")

        def if_needed(server: str, *uses: Permission) -> str:
            return "" if wanted and wanted.isdisjoint(uses) else server

        smtp = if_needed(known.smtp, Permission.MAIL_SEND)
        return if_needed(known.imap, *MAIL_PERMISSIONS), smtp, if_needed(known.caldav, *CALENDAR_PERMISSIONS)

    def _oauth(self, account: Account) -> Account:
        if self.imap or self.smtp or self.caldav or self.user:
            raise invalid(f"A {self.provider} account takes no servers.", "Leave them or the `provider` out.")
        scopes = tuple(self.scopes.replace(",", " ").split())
        if not re.fullmatch(r"[\w.-]+", self.client_id.strip(), re.ASCII):
            hint = "Give `client_id`. See docs/accounts.md."
            raise invalid("The account needs the id of your own OAuth client.", hint)
        header_text(" ".join(scopes), "A scope")
        access = self._access(ACCOUNT_PERMISSIONS) or _READING
        return replace(account, client_id=self.client_id.strip(), scopes=scopes, access=access)

    def _access(self, offered: tuple[Permission, ...]) -> tuple[Permission, ...]:
        wanted: tuple[Permission, ...] = rules.READERS["permissions"](self.access)
        if beyond := [each for each in wanted if each not in offered]:
            raise invalid(f"This account cannot give `{beyond[0]}`.", f"Choose from {', '.join(offered)}.")
        return wanted


class ListAccounts(Arguments):
    """List the connected accounts, and the agents that were granted each."""

    async def run(self, layer: Layer) -> AccountList:
        accounts = await layer.accounts.all()
        return AccountList([Connected(each, await layer.accounts.holders(name)) for name, each in accounts.items()])


class RemoveAccount(Asking):
    """Take an account from every agent at once, then ask the user to disconnect it and delete its secret.

    No mail or event is touched.
    """

    PHRASE = "Disconnect an account"

    name: Name

    async def run(self, layer: Layer) -> Disconnected:
        name = self.name.strip().lower()
        return Disconnected(name, await layer.accounts.remove(name, self.timeout))


class Accounts(Group):
    """Mail and calendar accounts."""

    add = Operation(AddAccount, Effect.ASK, positional="name")
    list = Operation(ListAccounts, Effect.REPORT)
    remove = Operation(RemoveAccount, Effect.NARROW, positional="name")

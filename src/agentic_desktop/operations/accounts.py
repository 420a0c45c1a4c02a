import re
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from agentic_desktop.model.accounts import Account, Provider
from agentic_desktop.model.policies import OF_ACCOUNTS, OF_CALENDARS, OF_MAIL, Permission
from agentic_desktop.model.product import COMMAND
from agentic_desktop.model.text import quoted, table
from agentic_desktop.operations.agents import Names
from agentic_desktop.operations.declaration import SECRET, Arguments, Effect, Group, Operation, Seconds, invalid
from agentic_desktop.operations.layer import Layer
from agentic_desktop.operations.support import rules
from agentic_desktop.operations.support.addresses import address_of, header_text, server_url
from agentic_desktop.operations.switch import Asking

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
        return f"{self.account.address} is connected as {name}, for {access}." + how * (not self.agents)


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
    """Ask the human to connect a mail or calendar account. It grants no agent anything.

    Google and Microsoft sign in through the browser, with the human's own OAuth client. Other providers take their
    servers and a password. Adding a name again signs in afresh.
    """

    PHRASE = "Connect an account"

    name: Name
    provider: Annotated[Provider, Meta(description="`standard` is IMAP, SMTP and CalDAV.")] = "standard"
    address: Annotated[Short, Meta(description="Its mail address.")] = ""
    imap: Annotated[Short, Meta(description="The server's name, or imaps://HOST:PORT, or imap:// for STARTTLS.")] = ""
    smtp: Annotated[Short, Meta(description="Likewise. A bare name means port 587 with STARTTLS.")] = ""
    caldav: Annotated[Short, Meta(description="The calendar server's URL.")] = ""
    user: Annotated[Short, Meta(description="The name to sign in with, if that is not the address.")] = ""
    client_id: Annotated[Short, Meta(description="Of the OAuth client.")] = ""
    secret: Annotated[Short, Meta(description="The password, or Google's client secret.", extra_json_schema=SECRET)] = (
        ""
    )
    access: Annotated[
        Names,
        Meta(
            description="The most that agents can be granted in it, such as `mail_read,mail_draft`. "
            "By default, what its servers offer, and with OAuth only reading."
        ),
    ] = ()
    scopes: Annotated[Short, Meta(description="OAuth scopes, in place of the least that `access` needs.")] = ""
    timeout: Seconds = 300

    async def run(self, layer: Layer) -> Connected:
        secret, name = self.secret.rstrip("\r\n"), self.name.strip().lower()
        if not re.fullmatch(r"[a-z0-9][a-z0-9._@-]{0,79}", name):
            raise invalid(f"{quoted(name)} cannot be an account's name.", "Use letters, digits, dots and dashes.")
        if not secret.isprintable():
            raise invalid("The secret has a line break or a control character.", "Give only the secret, on one line.")
        if not secret and self.provider != "microsoft":
            what = "a password" if self.provider == "standard" else "its client's secret"
            raise invalid(f"A {self.provider} account needs {what}.", "Type it in a terminal, or use `--from-file`.")
        account = Account(
            name=name, provider=self.provider, address=self.address and address_of(self.address), access=()
        )
        account = self._standard(account) if self.provider == "standard" else self._oauth(account)
        return Connected(await layer.accounts.add(account, secret), await layer.accounts.holders(name))

    def _standard(self, account: Account) -> Account:
        imap, smtp, caldav = map(server_url, ("imap", "smtp", "http"), (self.imap, self.smtp, self.caldav))
        if self.client_id or self.scopes:
            raise invalid("Only Google and Microsoft take an OAuth client.", "Name the `provider`.")
        if not (account.address and (imap or (caldav and not smtp))):
            raise invalid("It needs an address and its servers.", "Give `address`, and `imap` or `caldav`.")
        mail = tuple(each for each in OF_MAIL if imap and (smtp or each is not Permission.MAIL_SEND))
        offered = mail + OF_CALENDARS * bool(caldav)
        user = header_text(self.user.strip(), "The user") or account.address
        return replace(account, imap=imap, smtp=smtp, caldav=caldav, user=user, access=self._access(offered) or offered)

    def _oauth(self, account: Account) -> Account:
        if self.imap or self.smtp or self.caldav or self.user:
            raise invalid(f"A {self.provider} account takes no servers.", "Leave them or the `provider` out.")
        scopes = tuple(self.scopes.replace(",", " ").split())
        if not re.fullmatch(r"[\w.-]+", self.client_id.strip(), re.ASCII):
            raise invalid("It needs the id of your own OAuth client.", "Give `client_id`. See docs/accounts.md.")
        header_text(" ".join(scopes), "A scope")
        access = self._access(OF_ACCOUNTS) or _READING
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
    """Take an account from every agent at once, then ask the human to disconnect it and delete its secret.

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

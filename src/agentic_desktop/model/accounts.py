"""Mail and calendar accounts. Nothing here is secret."""

from typing import Literal

from msgspec import Struct

from agentic_desktop.model import extras
from agentic_desktop.model.known_providers import KnownProvider, provider_at
from agentic_desktop.model.policies import CALENDAR_PERMISSIONS, MAIL_PERMISSIONS, Permission

# A standard account has IMAP, SMTP and CalDAV servers, and a password.
Provider = Literal["standard", "google", "microsoft"]


class Account(Struct, frozen=True, kw_only=True, omit_defaults=True):
    name: str
    provider: Provider
    address: str
    # The most that an agent can be granted in it.
    access: tuple[Permission, ...]
    # The name of its secret in the keyring. Each sign-in has its own.
    key: str = ""
    user: str = ""
    imap: str = ""
    smtp: str = ""
    caldav: str = ""
    client_id: str = ""
    # The user's own choice of OAuth scopes, in place of the least that `access` needs.
    scopes: tuple[str, ...] = ()

    def require_extras(self) -> None:
        has_calendar = self.caldav or any(each in self.access for each in CALENDAR_PERMISSIONS)
        if self.has_mail or self.imap or not has_calendar:
            extras.require("mail", "Mail")
        extras.require("calendar", "Calendar")  # `mail` brings it too.

    @property
    def has_mail(self) -> bool:
        """Whether it gives access to a mailbox. `mail_send` alone serves only for invitations."""
        return any(each in self.access for each in MAIL_PERMISSIONS if each is not Permission.MAIL_SEND)

    @property
    def servers(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.imap, self.smtp, self.caldav)))

    @property
    def known_provider(self) -> KnownProvider | None:
        return provider_at(self.imap, self.caldav)

    @property
    def advice(self) -> str:
        """What the user must do at the provider before a password works, if that is known."""
        return known.advice if (known := self.known_provider) else ""


def is_local(host: str) -> bool:
    """Whether the server is on this machine, as a mail bridge is. Only such a server is used without TLS."""
    return host in ("localhost", "127.0.0.1", "::1")

from collections.abc import Sequence
from typing import Annotated, ClassVar, Literal, Self
from urllib.parse import quote, urlencode

from msgspec import Meta, Struct, field

from agentic_desktop.model.mail import ADDRESS, MAX_TEXT, Attachment, Content, Filing, Heading, Letter, Query, Reply
from agentic_desktop.model.policies import Permission
from agentic_desktop.model.text import clipped, one_line, quoted, table
from agentic_desktop.model.writes import require_version
from agentic_desktop.operations.apps import Launched, OpenInApp
from agentic_desktop.operations.context import Context, Sending
from agentic_desktop.operations.declaration import FROM_FILE, PATHS, Action, Effect, Group, Operation, invalid
from agentic_desktop.operations.files import FileWritten
from agentic_desktop.operations.inspection import Offset
from agentic_desktop.operations.support import outline
from agentic_desktop.operations.support.accounts import Id, InAccount, Kept, Version, WriteInAccount, in_full
from agentic_desktop.operations.support.addresses import header_text, people_in

PAGE, MAX_OFFSET, MAX_MAILTO = 25, 5000, 30_000
_FOLDER = "inbox, drafts, sent, archive, trash, junk or a name."
Folder = Annotated[str, Meta(min_length=1, max_length=500, description=_FOLDER)]
Words = Annotated[str, Meta(max_length=500)]
People = Annotated[str | Sequence[str], Meta(description="Addresses.")]
Subject = Annotated[str, Meta(max_length=900)]
Text = Annotated[str, Meta(max_length=MAX_TEXT, description="Plain.", extra_json_schema=FROM_FILE)]


class MailFolders(Struct):
    account: str
    address: str
    folders: list[str]

    def __str__(self) -> str:
        return "\n".join(map(one_line, self.folders))


class ListFolders(InAccount):
    """List the folders."""

    PHRASE = "List your mail folders"

    async def run(self, context: Context) -> MailFolders:
        account = await context.account(self.account)
        return MailFolders(account.name, account.address, await context.mail.folders(account))


class Messages(Struct, omit_defaults=True):
    messages: list[Heading]
    next_offset: int | None = None

    @classmethod
    def of(cls, headings: list[Heading], offset: int, more: bool = False) -> "Messages":
        count = outline.how_many_fit(headings)
        return cls(headings[:count], offset + count if more or count < len(headings) else None)

    def __str__(self) -> str:
        rows = (
            (m.id, m.date, clipped(m.sender, 40), clipped(m.subject, 60), "unread " * m.unread + "flagged" * m.flagged)
            for m in self.messages
        )
        more = f"\n… more: --offset {self.next_offset}" if self.next_offset else ""
        return table(("id", "date", "from", "subject", ""), rows, "None.") + more


class SearchMail(InAccount):
    """List a folder's messages that match, newest first."""

    PHRASE = "Search your mail"

    text: Words = ""
    folder: Folder = "inbox"
    from_: Words = field(default="", name="from")
    to: Words = ""
    subject: Words = ""
    since: Annotated[Words, Meta(description="A date.")] = ""
    before: Words = ""
    unread: bool = False
    offset: Annotated[int, Meta(ge=0, le=MAX_OFFSET, description="Where to go on from, as the last reply said.")] = 0

    async def run(self, context: Context) -> Messages:
        terms = self.folder, self.text, self.from_, self.to, self.subject, self.since, self.before
        if any(one_line(term) != term for term in terms):
            raise invalid("The search has a line break or a control character.", "Give plain text on one line.")
        folder, text, sender, to, subject, since, before = map(str.strip, terms)
        query = Query(folder, text, sender, to, subject, since, before, self.unread)
        found = await context.mail.search(await context.account(self.account), query, self.offset, PAGE)
        return Messages.of(found.messages, self.offset, found.more)


class ListThread(InAccount):
    """List its conversation."""

    PHRASE = "List a conversation"

    id: Id
    offset: Offset = 0

    async def run(self, context: Context) -> Messages:
        thread = await context.mail.thread(await context.account(self.account), self.id)
        return Messages.of(thread[self.offset :], self.offset)


class MailPage(Struct, kw_only=True, omit_defaults=True):
    id: str
    version: str | None = None
    # From, to, cc, bcc, date and subject, where it has them.
    headers: dict[str, str]
    attachments: list[Attachment] = []
    flaws: list[str] = []
    next_offset: int | None = None
    text: str

    def __str__(self) -> str:
        lines = [f"{name.capitalize()}: {value}" for name, value in self.headers.items()]
        lines += [f"Attachment {each.number}: {each.name}, {each.size} bytes" for each in self.attachments]
        lines += [f"Version: {self.version}"] * bool(self.version) + self.flaws
        more = f"\n… more: --offset {self.next_offset}" if self.next_offset else ""
        return "\n".join(map(one_line, lines)) + f"\n\n{self.text.rstrip()}{more}"


class ReadMail(InAccount):
    """Read a message or a draft as text."""

    PHRASE = "Read a mail"

    id: Id
    offset: Offset = 0

    async def run(self, context: Context) -> MailPage:
        read = context.mail.read if context.allows(Permission.MAIL_READ) else context.mail.draft
        letter = await read(await context.account(self.account), self.id)
        people = {"from": letter.sender, "to": letter.to, "cc": letter.cc, "bcc": letter.bcc}
        headers = {name: ", ".join(map(str, listed)) for name, listed in people.items()}
        headers |= {"date": letter.date, "subject": letter.subject}
        page = MailPage(
            id=letter.id,
            version=letter.version,
            headers={name: clipped(value, 1000) for name, value in headers.items() if value},
            attachments=letter.attachments[: outline.how_many_fit(letter.attachments)],
            flaws=letter.flaws,
            text="",
        )
        page.text, page.next_offset = outline.page_of(letter.text, self.offset, beside=page)
        return page


class SaveAttachment(WriteInAccount):
    """Save an attachment to a new file or a folder."""

    PHRASE = "Save an attachment"

    id: Id
    path: Annotated[str, Meta(min_length=1, max_length=4000, extra_json_schema=PATHS)]
    number: Annotated[int, Meta(ge=1, description="The attachment's.")] = 1

    async def run(self, context: Context) -> FileWritten:
        account = await context.account(self.account)
        return FileWritten.of(await context.mail.save(account, self.id, self.number, context.policy.folders, self.path))


class Drafting(WriteInAccount, kw_only=True):
    to: People | None = None
    cc: People | None = None
    bcc: People | None = None
    subject: Subject | None = None
    text: Text | None = None
    files: Annotated[Sequence[str], Meta(max_length=50, description="Paths to attach.", extra_json_schema=PATHS)] = ()

    def content(self, context: Context) -> Content:
        if self.files:
            context.require(Permission.FILES_READ)
        to, cc, bcc = (None if given is None else people_in(given) for given in (self.to, self.cc, self.bcc))
        subject = self.subject and header_text(self.subject, "The subject").strip()
        return Content(to=to, cc=cc, bcc=bcc, subject=subject, text=self.text, files=list(self.files))


class CreateDraft(Drafting, kw_only=True):
    """Save a new draft."""

    PHRASE = "Write a draft"

    reply_to: Annotated[Id, Meta(description="A message's id.")] | None = None
    reply_all: bool = False

    async def run(self, context: Context) -> Kept:
        content, reply = self.content(context), Reply(self.reply_to, self.reply_all) if self.reply_to else None
        if reply:
            context.require(Permission.MAIL_READ)
        elif self.reply_all:
            raise invalid("`reply_all` needs `reply_to`.", "Name the message.")
        account = await context.account(self.account)
        if reply:  # It reads the message, which this account must allow too.
            await context.account(account.name, Permission.MAIL_READ)
        return Kept.of(await context.mail.create(account, self.token(context), content, reply, context.policy.folders))

    async def reconcile(self, context: Context) -> Kept | None:
        found = await context.mail.created(await context.account(self.account), self.token(context))
        return Kept.of(found) if found else None


class UpdateDraft(Drafting):
    """Change a draft. It may get a new id."""

    PHRASE = "Change a draft"

    id: Id
    version: Version

    async def run(self, context: Context) -> Kept:
        content, account = self.content(context), await context.account(self.account)
        return Kept.of(await context.mail.update(account, self.id, self.version, content, context.policy.folders))


class OnDraft(WriteInAccount):
    id: Id
    version: Version


class DiscardDraft(OnDraft):
    """Delete a draft."""

    PHRASE = "Discard a draft"

    async def settled_target(self, context: Context) -> tuple[Self, tuple[str, ...]]:
        letter = await context.mail.draft(await context.account(self.account), self.id)
        return self, (*(await super().settled_target(context))[1], f"The draft {quoted(letter.subject)}")

    async def run(self, context: Context) -> Kept:
        return Kept.of(await context.mail.discard(await context.account(self.account), self.id, self.version))


class SendDraft(OnDraft):
    """Send a draft, once the human approves it."""

    PHRASE = "Send a mail"

    AFTER_DOUBT: ClassVar[str] = "Ask the human whether it arrived. Only a draft that has changed can be sent again."

    @property
    def key(self) -> str:
        """The draft itself, so that no retry sends it twice, whatever key that has."""
        return f"send {self.id} {self.version.strip().lower()}"

    @property
    def request(self) -> object:
        return self.key

    async def run(self, context: Context) -> Kept:
        account = await context.account(self.account)
        letter = await context.mail.draft(account, self.id)
        require_version(letter.version, self.version, "draft")
        await context.approve(_sending(account.name, account.address, letter))
        return Kept.of(await context.mail.send(account, self.id, self.version))

    async def reconcile(self, context: Context) -> Kept | None:
        found = await context.mail.sent(await context.account(self.account), self.id, self.version)
        return Kept.of(found) if found else None


def _sending(account: str, address: str, letter: Letter) -> Sending:
    if not letter.recipients:
        raise invalid("The draft has no recipient.", "Give it one with `update`.")
    if flaws := letter.flaws + [
        f"{quoted(to)} is no address." for to in letter.recipients if not ADDRESS.fullmatch(to)
    ]:
        raise invalid(f"The draft cannot be shown as it would be sent. {flaws[0]}", "Write a new one.")
    # Without names, which are free text and could pass for addresses.
    people = {"From": letter.sender, "To": letter.to, "Cc": letter.cc, "Bcc": letter.bcc}
    facts = [f"{name}: {', '.join(p.address for p in listed)}" for name, listed in people.items() if listed]
    facts += [f"Attached: {quoted(each.name, 200)}, {each.size:,} bytes" for each in letter.attachments]
    names = [person.name for listed in people.values() for person in listed if person.name]
    heading = [f"Subject: {letter.subject}", *[f"Names: {', '.join(names)}"] * bool(names)]
    return Sending(
        deed="send this mail",
        facts=tuple(map(one_line, (f"Account: {account} ({address})", *facts))),
        words=in_full("\n".join([*map(one_line, heading), "", letter.text.rstrip()])),
        identity=(letter.id, letter.version or ""),
    )


class OrganizeMail(WriteInAccount):
    """Move a message, or mark it. It may get a new id."""

    PHRASE = "Mark, move or trash a mail"

    id: Id
    folder: Folder | None = None
    mark: Literal["read", "unread", "flagged", "unflagged"] | None = None

    async def settled_target(self, context: Context) -> tuple[Self, tuple[str, ...]]:
        facts = (await super().settled_target(context))[1]
        if context.allows(Permission.MAIL_READ):
            letter = await context.mail.read(await context.account(self.account), self.id)
            facts += (f"The message {quoted(letter.subject)} of {letter.date}",)
        return self, facts

    async def run(self, context: Context) -> Kept:
        if not (self.folder or self.mark):
            raise invalid("Nothing is to change.", "Give `folder`, `mark` or both.")
        read, flagged = ({word: True, f"un{word}": False}.get(self.mark or "") for word in ("read", "flagged"))
        filing = Filing(self.folder and header_text(self.folder, "The folder").strip(), read, flagged)
        return Kept.of(await context.mail.organize(await context.account(self.account), self.id, filing))


class ComposeMail(Action, kw_only=True):
    """With no account: open a draft in the human's mail application."""

    PHRASE = "Open a new mail"

    to: People = ()
    cc: People = ()
    bcc: People = ()
    subject: Subject = ""
    text: Text = ""

    async def run(self, context: Context) -> Launched:
        to, cc, bcc = (",".join(each.address for each in people_in(given)) for given in (self.to, self.cc, self.bcc))
        body = self.text.replace("\r\n", "\n").replace("\n", "\r\n")
        fields = {"cc": cc, "bcc": bcc, "subject": header_text(self.subject, "The subject"), "body": body}
        query = urlencode({name: value for name, value in fields.items() if value}, safe="@", quote_via=quote)
        if len(url := f"mailto:{quote(to, safe='@,')}?{query}") > MAX_MAILTO:
            raise invalid(f"As a mailto address it has over {MAX_MAILTO} characters.", "Write less, or use `draft`.")
        launched = await OpenInApp(url).run(context)
        launched.verification, launched.note = "unverified", launched.note or "Its window is open, and was not read."
        return launched


class Mail(Group):
    """Mail in the granted accounts."""

    folders = Operation(ListFolders, Effect.READ, Permission.MAIL_READ)
    search = Operation(SearchMail, Effect.READ, Permission.MAIL_READ, positional="text")
    read = Operation(ReadMail, Effect.READ, Permission.MAIL_READ, Permission.MAIL_DRAFT, positional="id")
    thread = Operation(ListThread, Effect.READ, Permission.MAIL_READ, positional="id")
    draft = Operation(CreateDraft, Effect.WRITE, Permission.MAIL_DRAFT, positional="text")
    update = Operation(UpdateDraft, Effect.WRITE, Permission.MAIL_DRAFT, positional="id")
    discard = Operation(DiscardDraft, Effect.WRITE, Permission.MAIL_DRAFT, positional="id")
    send = Operation(SendDraft, Effect.WRITE, Permission.MAIL_SEND, positional="id")
    organize = Operation(OrganizeMail, Effect.WRITE, Permission.MAIL_ORGANIZE, positional="id")
    save = Operation(SaveAttachment, Effect.WRITE, Permission.MAIL_READ, positional="id path")
    compose = Operation(ComposeMail, Effect.CHANGE, Permission.LAUNCH, positional="text")

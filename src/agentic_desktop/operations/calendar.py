from collections.abc import Sequence
from typing import Annotated, Self

from msgspec import Meta, Struct
from msgspec.structs import replace

from agentic_desktop.model.accounts import Account
from agentic_desktop.model.calendar import Answer, Availability, CalendarInfo, Event, Period, Plan, Wanted
from agentic_desktop.model.policies import Permission
from agentic_desktop.model.text import clipped, one_line, quoted, table
from agentic_desktop.operations.context import Context, Sending
from agentic_desktop.operations.declaration import FROM_FILE, Effect, Group, Operation, invalid
from agentic_desktop.operations.inspection import Offset
from agentic_desktop.operations.support import outline
from agentic_desktop.operations.support.accounts import Id, InAccount, Kept, Version, WriteInAccount, in_full
from agentic_desktop.operations.support.addresses import people_in

Line = Annotated[str, Meta(max_length=250)]
Start = Annotated[Line, Meta(description="2027-03-01 14:00, or a date for all day.")]
End = Annotated[Line, Meta(description="A date is included.")]
Zone = Annotated[Line, Meta(description="Such as Europe/Berlin. By default the human's.")]


class CalendarList(Struct):
    account: str
    calendars: list[CalendarInfo]

    def __str__(self) -> str:
        rows = ((c.id, c.name, "usual" if c.usual else "" if c.writable else "read-only") for c in self.calendars)
        return table(("id", "name", ""), rows, "None.")


class ListCalendars(InAccount):
    """List the calendars."""

    PHRASE = "List your calendars"

    async def run(self, context: Context) -> CalendarList:
        account = await context.account(self.account)
        return CalendarList(account.name, await context.calendar.calendars(account))


class InPeriod(InAccount):
    start: Annotated[Line, Meta(description="A date or a time.")] = "today"
    end: End | None = None
    zone: Zone | None = None
    calendar: Line | None = None

    @property
    def period(self) -> Period:
        return Period(self.start, self.end, self.zone)


class Events(Struct, omit_defaults=True):
    zone: str
    events: list[Event]
    next_offset: int | None = None
    skipped: int = 0

    def __str__(self) -> str:
        rows = ((e.start, e.end, clipped(e.title, 60), e.version, e.id) for e in self.events)
        more = f"\n… more: --offset {self.next_offset}" if self.next_offset else ""
        skipped = f"\n{self.skipped} entries could not be read." * bool(self.skipped)
        return table(("start", "end", "title", "version", "id"), rows, "None.") + more + skipped


class ListEvents(InPeriod):
    """List a period's events, or those with `text`."""

    PHRASE = "List your events"

    text: Line = ""
    offset: Offset = 0

    async def run(self, context: Context) -> Events:
        agenda = await context.calendar.events(
            await context.account(self.account), self.calendar, self.period, self.text
        )
        events = agenda.events[self.offset :]
        count = outline.how_many_fit(events[:200])
        return Events(agenda.zone, events[:count], self.offset + count if count < len(events) else None, agenda.skipped)


class FindFreeTime(InPeriod):
    """When the human is free and busy."""

    PHRASE = "Look for free time"

    async def run(self, context: Context) -> Availability:
        found = await context.calendar.availability(await context.account(self.account), self.calendar, self.period)
        if outline.wire_size(found) > outline.BUDGET:
            raise invalid(
                f"That period has {len(found.busy)} busy spans, too many for a reply.", "Ask for a shorter one."
            )
        return found


class EventPage(Struct, omit_defaults=True):
    event: Event
    next_offset: int | None = None

    def __str__(self) -> str:
        event = self.event
        lines = [event.title, *_facts(event), *(f"{address}: {answer}" for address, answer in event.attendees.items())]
        lines += [f"Where: {event.location}"] * bool(event.location) + [f"Series: {event.series}"] * bool(event.series)
        more = f"\n… more: --offset {self.next_offset}" if self.next_offset else ""
        return "\n".join(map(one_line, [*lines, f"Version: {event.version}"])) + f"\n\n{event.text}".rstrip() + more


class ReadEvent(InAccount):
    """Read an event or a series."""

    PHRASE = "Read an event"

    id: Id
    offset: Offset = 0

    async def run(self, context: Context) -> EventPage:
        event = await context.calendar.event(await context.account(self.account), self.id)
        text, next_offset = outline.page_of(event.text, self.offset, beside=replace(event, text=""))
        return EventPage(replace(event, text=text), next_offset)


def _facts(event: Event) -> list[str]:
    facts = [f"When: {event.start} to {event.end}" + (f" ({event.zone})" if event.zone else "")]
    return facts + [f"Repeats: {event.repeat}"] * bool(event.repeat) + ["Only this occurrence"] * bool(event.series)


async def _approve(context: Context, account: Account, plan: Plan, deed: str) -> None:
    """A write that may mail anyone counts as a send."""
    if plan.mails:
        event = plan.event
        facts = f"Account: {account.name} ({account.address})", f"To: {', '.join(plan.mails)}", *_facts(event)
        lines = [f"Title: {event.title}", *[f"Where: {event.location}"] * bool(event.location)]
        words = in_full("\n".join([*map(one_line, lines), "", event.text]).rstrip())
        identity = event.id, event.version, *event.attendees
        await context.approve(Sending(deed=deed, facts=tuple(map(one_line, facts)), words=words, identity=identity))


class Describing(WriteInAccount, kw_only=True):
    end: End | None = None
    zone: Zone | None = None
    location: Line | None = None
    text: Annotated[str, Meta(max_length=8000, extra_json_schema=FROM_FILE)] | None = None
    repeat: Annotated[Line, Meta(description="An RRULE, or none.")] | None = None
    attendees: Annotated[str | Sequence[str], Meta(description="All their addresses.")] | None = None

    def wanted(self, title: str | None, start: str | None) -> Wanted:
        if any(one_line(line) != line for line in (title or "", self.location or "")):
            raise invalid("The title or the location has a line break or a control character.", "Give one line.")
        return Wanted(
            title=title and title.strip(),
            start=start,
            end=self.end,
            zone=self.zone,
            location=self.location and self.location.strip(),
            text=self.text and self.text.replace("\r\n", "\n").strip(),
            repeat=self.repeat,
            attendees=None if self.attendees is None else [each.address.lower() for each in people_in(self.attendees)],
        )


class CreateEvent(Describing):
    """Create an event, by default for an hour."""

    PHRASE = "Create an event"

    title: Line
    start: Start
    calendar: Line | None = None

    async def _planned(self, context: Context) -> tuple[Account, Plan]:
        wanted, account = self.wanted(self.title, self.start), await context.account(self.account)
        return account, await context.calendar.plan(account, None, None, wanted)

    async def run(self, context: Context) -> Kept:
        account, plan = await self._planned(context)
        await _approve(context, account, plan, "send this invitation")
        return Kept.of(await context.calendar.create(account, self.calendar, self.token(context), plan))

    async def reconcile(self, context: Context) -> Kept | None:
        account, plan = await self._planned(context)
        found = await context.calendar.created(account, self.calendar, self.token(context), plan)
        return Kept.of(found) if found else None


async def _planned(context: Context, on: "OnEvent | UpdateEvent", wanted: Wanted) -> tuple[Account, Plan]:
    account = await context.account(on.account)
    return account, await context.calendar.plan(account, on.id, on.version, wanted)


async def _about(context: Context, on: "OnEvent | UpdateEvent") -> tuple[str, ...]:
    account, plan = await _planned(context, on, Wanted())
    return f"The event {quoted(plan.event.title)} in {account.name}", *map(one_line, _facts(plan.event))


class OnEvent(WriteInAccount):
    id: Id
    version: Version

    async def settled_target(self, context: Context) -> tuple[Self, tuple[str, ...]]:
        return self, await _about(context, self)


class UpdateEvent(Describing):
    """Change an event, an occurrence or its `series`."""

    PHRASE = "Change an event"

    id: Id
    version: Version
    title: Line | None = None
    start: Start | None = None

    async def settled_target(self, context: Context) -> tuple[Self, tuple[str, ...]]:
        return self, await _about(context, self)

    async def run(self, context: Context) -> Kept:
        if (wanted := self.wanted(self.title, self.start)) == Wanted():
            raise invalid("Nothing is to change.", "Give what is to be new.")
        account, plan = await _planned(context, self, wanted)
        await _approve(context, account, plan, "change an event to this, and tell its guests")
        return Kept.of(await context.calendar.update(account, plan))


class DeleteEvent(OnEvent):
    """Delete one."""

    PHRASE = "Delete an event"

    async def run(self, context: Context) -> Kept:
        account, plan = await _planned(context, self, Wanted())
        await _approve(context, account, plan, "delete this event, and tell the others")
        return Kept.of(await context.calendar.delete(account, plan))


class AnswerInvitation(OnEvent):
    """Answer an invitation."""

    PHRASE = "Answer an invitation"

    answer: Answer

    async def run(self, context: Context) -> Kept:
        account, plan = await _planned(context, self, Wanted())
        own, organizer = account.address.lower(), plan.event.organizer
        if own not in plan.event.attendees or organizer in (None, own):
            raise invalid(f"That is no invitation to {own}.", "Use `update` or `delete` for the human's own events.")
        await _approve(
            context, account, Plan(plan.event, [organizer or ""]), f"answer “{self.answer}” to this invitation"
        )
        return Kept.of(await context.calendar.answer(account, plan, self.answer))


class Calendar(Group):
    """Events in the granted accounts. The human approves whatever mails others."""

    calendars = Operation(ListCalendars, Effect.READ, Permission.CALENDAR_READ)
    events = Operation(ListEvents, Effect.READ, Permission.CALENDAR_READ, positional="start end")
    availability = Operation(FindFreeTime, Effect.READ, Permission.CALENDAR_READ, positional="start end")
    read = Operation(ReadEvent, Effect.READ, Permission.CALENDAR_READ, positional="id")
    create = Operation(CreateEvent, Effect.WRITE, Permission.CALENDAR_WRITE, positional="title start end")
    update = Operation(UpdateEvent, Effect.WRITE, Permission.CALENDAR_WRITE, positional="id")
    delete = Operation(DeleteEvent, Effect.WRITE, Permission.CALENDAR_WRITE, positional="id")
    answer = Operation(AnswerInvitation, Effect.WRITE, Permission.CALENDAR_WRITE, positional="id answer")

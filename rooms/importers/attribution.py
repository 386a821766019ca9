"""Whose a record is, where that follows from the records before it."""

from typing import NamedTuple

from msgspec.structs import replace

from jamroom.engine.core.events import ToolUse
from jamroom.engine.text.words import name_key
from jamroom.rooms.importers.records import NAMELESS, Record

REMEMBERED_CALLS = 64


class Awaited(NamedTuple):
    """A call that awaits its result, or a speaker who has been named to go next."""

    name: str  # of the tool, or of the speaker
    by: str
    id: str = ""


class AwaitedRecords(NamedTuple):
    calls: tuple[Awaited, ...] = ()  # the oldest first
    named: Awaited | None = None
    holder: str = ""  # who has the floor, in a file that names an agent only when it is handed to
    answered: bool = False  # after that, a filter may have removed a handoff to someone else


def credited(record: Record, pending: AwaitedRecords) -> tuple[Record, AwaitedRecords]:
    """Give a tool's result to the agent that called it, and a turn to whoever handed it over."""
    if record.answers is not None:
        record = _answered(record, pending.calls)
        if pending.named and record.tool and record.tool.failed and record.author == pending.named.by:
            pending = pending._replace(named=None)
    elif pending.named or pending.holder:
        record, pending = _taken_up(record, pending)
    if record.calls or record.successor:
        calls = (*pending.calls, *(Awaited(tool, record.author, id) for id, tool in record.calls))
        named = Awaited(record.successor, record.author) if record.successor else None
        pending = AwaitedRecords(calls[-REMEMBERED_CALLS:], named, pending.holder)
    return record, pending


def _taken_up(record: Record, pending: AwaitedRecords) -> tuple[Record, AwaitedRecords]:
    named, holder = pending.named, pending.holder if record.successor or not pending.answered else ""
    if record.author in NAMELESS:
        holder = named.name if named and record.kind != "note" and _hands_over(pending) else holder
        record = replace(record, author=holder or record.author)
    elif record.kind != "note":
        holder = ""  # a program may start its next run with any agent
    if named and record.author != named.by and record.kind != "note":
        if not record.reason and name_key(record.author) == name_key(named.name):
            record = replace(record, reason=f"{named.by} named it to speak next")
        named = None
    return record, AwaitedRecords(pending.calls, named, holder, record.kind == "message")


def _hands_over(pending: AwaitedRecords) -> bool:
    """After a delegation, unlike a handoff, the next to speak is the caller again."""
    return any(call.name.startswith(("transfer_", "handoff_")) for call in pending.calls[-4:])


def _answered(record: Record, awaited: tuple[Awaited, ...]) -> Record:
    tool, calls = record.tool or ToolUse(""), awaited[::-1]
    # Where either side has no id, the tool's name and then the latest call must do.
    matches = [call for call in calls if call.id == record.answers != ""] or sorted(
        (call for call in calls if not (call.id and record.answers)), key=lambda call: call.name != tool.name
    )
    if not matches:
        return record
    return replace(record, author=matches[0].by, person=False, tool=replace(tool, name=matches[0].name))

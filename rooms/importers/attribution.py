"""Works out a record's author from earlier records: who called this tool, or who was handed the turn."""

from typing import NamedTuple

from msgspec.structs import replace

from jamroom.engine.core.events import ToolUse
from jamroom.engine.text.words import name_key
from jamroom.rooms.importers.records import ROLE_NAMES, Record

REMEMBERED_CALLS = 64


class Pending(NamedTuple):
    """A call that awaits its result, or a speaker who has been named to go next."""

    name: str  # of the tool, or of the speaker
    by: str
    id: str = ""


class AttributionState(NamedTuple):
    calls: tuple[Pending, ...] = ()  # the oldest first
    named: Pending | None = None
    current_agent: str = ""  # for files that name an agent only in the handoff to it
    answered: bool = False  # once it has, the next speaker is unknown: a filter may have removed a handoff


def attribute(record: Record, pending: AttributionState) -> tuple[Record, AttributionState]:
    """Credits a tool result to its caller, and an unnamed reply to the agent that was handed the turn."""
    if record.answers is not None:
        record = _credit_result(record, pending.calls)
        if pending.named and record.tool and record.tool.failed and record.author == pending.named.by:
            pending = pending._replace(named=None)
    elif pending.named or pending.current_agent:
        record, pending = _follow_handoff(record, pending)
    if record.calls or record.successor:
        calls = (*pending.calls, *(Pending(tool, record.author, id) for id, tool in record.calls))
        named = Pending(record.successor, record.author) if record.successor else None
        pending = AttributionState(calls[-REMEMBERED_CALLS:], named, pending.current_agent)
    return record, pending


def _follow_handoff(record: Record, pending: AttributionState) -> tuple[Record, AttributionState]:
    named, current_agent = pending.named, pending.current_agent if record.successor or not pending.answered else ""
    if record.author in ROLE_NAMES:
        current_agent = named.name if named and record.kind != "note" and _is_handoff(pending) else current_agent
        record = replace(record, author=current_agent or record.author)
    elif record.kind != "note":
        current_agent = ""  # a program may start its next run with any agent
    if named and record.author != named.by and record.kind != "note":
        if not record.reason and name_key(record.author) == name_key(named.name):
            record = replace(record, reason=f"{named.by} named it to speak next")
        named = None
    return record, AttributionState(pending.calls, named, current_agent, record.kind == "message")


def _is_handoff(pending: AttributionState) -> bool:
    """After a delegation, unlike a handoff, the next to speak is the caller again."""
    return any(call.name.startswith(("transfer_", "handoff_")) for call in pending.calls[-4:])


def _credit_result(record: Record, pending_calls: tuple[Pending, ...]) -> Record:
    tool, calls = record.tool or ToolUse(""), pending_calls[::-1]
    # Where either side has no id, take the latest call of that tool, or else the latest call.
    matches = [call for call in calls if call.id == record.answers != ""] or sorted(
        (call for call in calls if not (call.id and record.answers)), key=lambda call: call.name != tool.name
    )
    if not matches:
        return record
    return replace(record, author=matches[0].by, person=False, tool=replace(tool, name=matches[0].name))

"""From an importer's records to our events: one record, one tick."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from jamroom.engine import limits
from jamroom.engine.events import GENERAL, Event, Exchange, Floor, Heading, Message, Stop, ToolUse
from jamroom.engine.log.header import Header, Source
from jamroom.engine.protocols.chat.spec import watched_chat
from jamroom.engine.roster import Roster
from jamroom.engine.text.mentions import Mention
from jamroom.rooms.importers.importer import Importer
from jamroom.rooms.importers.records import Aside, Ended, Kept, Record

REMEMBERED_CALLS = 64


class Awaited(NamedTuple):
    """A call that awaits its result or, with no id, a speaker who has been named to go next."""

    id: str | None
    name: str  # of the tool, or of the speaker
    by: str


Callers = tuple[Awaited, ...]  # the oldest first


def credited(record: Record, awaited: Callers) -> tuple[Record, Callers]:
    """Give a tool's result to the agent that called it, and a turn to whoever handed it over."""
    if awaited and record.answers is not None:
        record = _answered(record, awaited)
    elif awaited and (last := awaited[-1]).id is None and record.author != last.by and record.kind != "note":
        if not record.reason and _same_name(record.author, last.name):
            record = replace(record, reason=f"{last.by} named it to speak next")
        awaited = awaited[:-1]
    if record.calls or record.successor:
        calls = (Awaited(call, tool, record.author) for call, tool in record.calls)
        handoff = [Awaited(None, record.successor, record.author)] if record.successor else []
        awaited = (*(each for each in awaited if each.id is not None), *calls, *handoff)[-REMEMBERED_CALLS:]
    return record, awaited


def _answered(record: Record, awaited: Callers) -> Record:
    tool = record.tool or ToolUse("")
    calls = [call for call in reversed(awaited) if call.id is not None]
    # Where either side has no id, the tool's name and then the latest call must do.
    matches = [call for call in calls if call.id == record.answers != ""] or sorted(
        (call for call in calls if not (call.id and record.answers)), key=lambda call: call.name != tool.name
    )
    if not matches:
        return record
    return replace(record, author=matches[0].by, person=False, tool=replace(tool, name=matches[0].name))


def _same_name(speaker: str, named: str) -> bool:
    return speaker.casefold().replace(" ", "_") == named.casefold().replace(" ", "_")


class Cast:
    """The speakers and desks met so far, and the room that they make."""

    def __init__(self, name: str, importer: Importer) -> None:
        self._name = name
        self._source = Source(importer.name, importer.records_sight)
        self._is_agent: dict[str, bool] = {}
        self._desks: dict[str, dict[str, None]] = {}
        self._roster: Roster | None = None

    def meet(self, record: Record) -> None:
        limits.check_message(record.text)
        acts = not record.person and record.kind != "note"
        known = self._is_agent.get(record.author)
        if known is None or (acts and not known):
            self._is_agent[record.author], self._roster = acts, None
        for reader in record.to + record.addressees:
            if reader not in self._is_agent:
                self._is_agent[reader], self._roster = False, None
        if len(self._is_agent) > limits.SPEAKERS:
            raise limits.OverLimit(f"it has more than the limit of {limits.SPEAKERS:,} speakers.")
        if record.desk != GENERAL and record.author not in self._desks.setdefault(record.desk, {}):
            self._desks[record.desk][record.author], self._roster = None, None

    @property
    def roster(self) -> Roster:
        if self._roster is None:
            agents = [who for who, acts in self._is_agent.items() if acts]
            people = [who for who, acts in self._is_agent.items() if not acts]
            self._roster = Roster.opening(watched_chat(self._name, agents, people, self._desks))
        return self._roster

    @property
    def header(self) -> Header:
        return Header(self.roster.spec, source=self._source)


def transcribe(entries: Iterable[Kept], seq: int, roster: Roster) -> Iterator[Event]:
    """The events of entries whose first record is message number `seq`."""
    for entry in entries:
        if type(entry) is Ended:
            yield Stop(max(0, seq - 1), entry.reason, entry.detail)
        elif type(entry) is Aside:
            yield Heading(max(0, seq - 1), entry.text)
        elif type(entry) is Record:
            if entry.reason:
                yield Floor(seq, entry.author, "source", entry.reason, entry.desk)
            if entry.tokens_in or entry.tokens_out:
                yield Exchange(seq, entry.author, tokens_in=entry.tokens_in, tokens_out=entry.tokens_out)
            yield _message(entry, seq, roster)
            seq += 1


def _message(record: Record, seq: int, roster: Roster) -> Message:
    # What a tool printed is data: an @ in it addresses nobody.
    spans = roster.mentions(record.text, record.author) if record.kind == "message" else ()
    for name in reversed(record.addressees or ((record.successor,) if record.successor else ())):
        target = name if name in roster.names else roster.aliases.target(name)
        if target and target != record.author:
            rest = (replace(span, pings=False) if span.target == target else span for span in spans)
            leads = record.text[: len(name) + 1].lower() in (f"{name.lower()}:", f"{name.lower()},")
            spans = (Mention(0, len(name) if leads else 0, target, True), *rest)
    # A desk's members are only known from who spoke there, so a desk hides nothing.
    audience = tuple(sorted({record.author, *record.to, *record.witnesses})) if record.to else None
    return Message(
        seq,
        seq,
        record.author,
        record.text,
        record.desk,
        record.to,
        spans,
        audience,
        record.kind,
        replace(record.tool, result=True) if record.tool and record.answers is not None else record.tool,
        record.time,
    )

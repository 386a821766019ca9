"""A row for each run in some files, folders and archives. One file that cannot be read does not stop the rest."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.events import Message
from jamroom.engine.findings.finding import Finding
from jamroom.engine.findings.suspect import Suspect
from jamroom.engine.log.detector_runner import kinds_of_finding
from jamroom.engine.log.log import Log
from jamroom.engine.scoring.summary import Stopped
from jamroom.engine.text.wording import excerpt
from jamroom.rooms.experiments.workers import cores, in_order, processes
from jamroom.rooms.export.table import write_csv
from jamroom.rooms.transcript.containers import Containers, TranscriptFiles
from jamroom.rooms.transcript.reader import chats_apart

UNRECORDED = "not recorded"
NO_CHAT = "calls that could be in several chats"
WORTH_A_PROCESS = 200_000  # bytes; less is read before a worker could start
CHUNK = 8  # files


class Run(Struct, frozen=True):
    file: str
    chat: int | None  # its number, in a file of several
    title: str  # of that chat, or else its first words
    format: str
    stop: Stopped | None
    turns: int
    messages: int
    tokens: int | None
    findings: list[Finding]
    suspect: Suspect | None
    damaged: bool = False  # some of its lines could not be read, or its end is missing

    @classmethod
    def of(cls, log: Log, file: str, chat: int | None = None, title: str = "") -> "Run":
        state, records = log.head, log.records
        # Where a source does not say who had the floor, each thing that an agent said or called is a turn.
        acts = (m for m in log.messages if m.kind != "note" and not m.is_result)
        return cls(
            file, chat, title or excerpt(_opening(log.messages)), records.format,
            Stopped(state.stop.reason, state.stop.detail) if state.stop else None,
            state.turns if records.rules or records.requests else sum(m.author in state.roster.agents for m in acts),
            len(log.messages),
            state.tokens if records.tokens else None,
            log.findings, log.suspect, log.is_damaged or _lacks_its_end(log),
        )  # fmt: skip

    @classmethod
    def for_each_chat(cls, log: Log, file: str) -> "list[Run]":
        """A row for each chat of a recorded program, and one for the calls that are in none. Any other log has one."""
        whole = cls.of(log, file)
        if not log.records.requests or log.calls.chats == 1:
            return [whole]
        calls, messages = defaultdict(list), defaultdict(list)
        for call in log.calls:
            calls[call.chat].append(call)
        for chat, message in zip(log.calls.chats_of_messages, log.messages, strict=False):
            messages[chat].append(message)
        return [
            replace(
                whole, chat=chat, title=excerpt(_opening(messages[chat])) if chat else NO_CHAT,
                turns=sum(call.was_answered and bool(call.thread) for call in own), messages=len(messages[chat]),
                tokens=whole.tokens and sum(call.exchange.tokens for call in own),
                findings=[found for found in whole.findings if found.chat == chat], suspect=None,
            )
            for chat, own in sorted(calls.items(), key=lambda pair: pair[0] or len(calls))
        ]  # fmt: skip


def _lacks_its_end(log: Log) -> bool:
    """Rooms and recordings always end with a stop, so one without was cut short, was killed or is still going."""
    return log.head.stop is None and (log.header.source is None or log.header.program is not None)


def _opening(messages: Sequence[Message]) -> str:
    return next((m.text for m in messages[:20] if m.kind == "message" and m.text.strip()), "")


class Unread(Struct, frozen=True):
    file: str
    cause: str


class RunTotals(Struct, frozen=True):
    runs: int
    unread: int
    turns: int
    messages: int
    tokens: int
    stops: dict[str, int]
    findings: dict[str, int]  # by kind, the runs that have one

    @classmethod
    def of(cls, runs: Sequence[Run], unread: int) -> "RunTotals":
        stops = Counter(run.stop.reason if run.stop else UNRECORDED for run in runs)
        kinds = Counter(kind for run in runs for kind in dict.fromkeys(found.kind for found in run.findings))
        return cls(
            len(runs), unread, sum(run.turns for run in runs), sum(run.messages for run in runs),
            sum(run.tokens or 0 for run in runs), dict(stops.most_common()), dict(kinds.most_common()),
        )  # fmt: skip


class Survey(Struct, frozen=True):
    runs: list[Run]
    totals: RunTotals
    unread: list[Unread]
    notices: list[str]

    @classmethod
    def of(cls, found: Sequence[Run | Unread | str]) -> "Survey":
        runs, unread = [each for each in found if type(each) is Run], [each for each in found if type(each) is Unread]
        return cls(runs, RunTotals.of(runs, len(unread)), unread, [each for each in found if type(each) is str])


def survey(
    paths: Sequence[str], format: str | None = None, jobs: int | None = None,
    report: Callable[[float], None] = lambda done: None,
) -> Survey:  # fmt: skip
    """`jobs` is the number of processes; by default, one for each core."""
    with closing(Containers()) as containers, ExitStack() as stack:
        listed = list(dict.fromkeys(each for path in paths for each in containers.members(Path(path))))
        members = [each for each in listed if isinstance(each, TranscriptFiles)]
        found: list[Run | Unread | str] = [Unread(e.file, e.cause) for e in listed if isinstance(e, BadInput)]
        jobs = min(len(members), jobs or cores())
        size = max(1, min(CHUNK, len(members) // (4 * jobs or 1)))
        chunks = [members[at : at + size] for at in range(0, len(members), size)]
        read, is_parallel = partial(_read, format), jobs > 1 and _worth_processes(members)
        results = in_order(stack.enter_context(processes(jobs)), read, chunks) if is_parallel else map(read, chunks)
        for done, own in enumerate(results, 1):
            found += own
            report(done / len(chunks))
    return Survey.of(found)


def _worth_processes(members: list[TranscriptFiles]) -> bool:
    return len(members) > 4 * CHUNK or sum(member.path.stat().st_size for member in members) > WORTH_A_PROCESS


def _read(format: str | None, members: list[TranscriptFiles]) -> list[Run | Unread | str]:
    found: list[Run | Unread | str] = []
    for member in members:
        notices: dict[str, None] = {}
        try:
            for chat, log in chats_apart(member, format):
                with log:
                    name = member.name
                    found += [Run.of(log, name, chat.number, chat.title)] if chat else Run.for_each_chat(log, name)
                notices |= dict.fromkeys(log.notices)
        except BadInput as error:
            found.append(Unread(member.name, error.cause))
        found += notices
    return found


def write_runs(survey: Survey, path: Path, force: bool) -> None:
    unread = ({"file": each.file, "error": each.cause} for each in survey.unread)
    columns: tuple[str, ...] = ("file", "chat", "title", "format", "stop", "turns", "messages", "tokens", "findings")
    columns += (*kinds_of_finding(), "suspect", "suspect_tick", "error")
    write_csv(path, force, columns, [*map(_row, survey.runs), *unread])


def _row(run: Run) -> dict[str, object]:
    kinds = [found.kind for found in run.findings]
    suspect = {"suspect": run.suspect.who, "suspect_tick": run.suspect.tick} if run.suspect else {}
    return {
        "file": run.file, "chat": run.chat, "title": run.title, "format": run.format,
        "stop": run.stop and run.stop.reason, "turns": run.turns, "messages": run.messages, "tokens": run.tokens,
        "findings": len(kinds), **{kind: kinds.count(kind) for kind in kinds_of_finding()}, **suspect,
    }  # fmt: skip

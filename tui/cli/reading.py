"""`show` and `trace`, which read a transcript and run nothing."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from jamroom.engine.core.errors import BadInput
from jamroom.tui.cli import options as o
from jamroom.tui.cli.terminal import complain, emit_json, progress_bar

if TYPE_CHECKING:
    from jamroom.engine.log.log import Log


def show(
    file: o.File,
    viewer: o.Viewer = None,
    at: Annotated[int | None, Option(metavar="TICK", help="Stop after this tick.")] = None,
    prompt: Annotated[int | None, Option(metavar="TICK", help="Print the request that was made at this tick.")] = None,
    json: o.Json = False,
    format: o.Format = None,
    chat: o.Chat = None,
    names: o.Names = None,
) -> None:
    """Print a transcript, or one participant's view of it."""
    from jamroom.engine.core.events import Message, Stop
    from jamroom.tui.reports.printing import ChatPrinter, message_record, print_view

    if prompt is not None:
        if viewer or at is not None:
            raise BadInput("--prompt prints one request, so it takes neither --as nor --at.")
        _show_prompt(read_transcript(file, format, chat=chat, names=names), prompt, json)
        return
    log = read_transcript(file, format, folding=bool(viewer), chat=chat, names=names)
    tick = log.checked_tick(at if at is None else min(at, log.ticks))
    viewer = viewer and log.viewer(viewer)
    if viewer and not log.records.sight:
        complain(f"{file} does not record who saw what, so nothing is hidden.")
    if json:
        events = log.view(viewer, tick) if viewer else log.between(0, tick)
        for message in events:
            if type(message) is Message:
                emit_json(message_record(message))
    elif viewer:
        print_view(log, viewer, tick)
    else:
        printer = ChatPrinter(log.head.roster, tick)
        for event in log.between(0, tick):
            printer.event(event)
            if type(event) is Stop:
                printer.aside(f"{event.reason}: {event.detail}")


def _show_prompt(log: "Log", tick: int, json: bool) -> None:
    from jamroom.tui.reports.printing import emit, width
    from jamroom.tui.reports.prompt import call_lines
    from jamroom.tui.text.colours import PRINTED

    if not (log.records.requests or len(log.calls)):
        raise BadInput("--prompt needs a recording, a trace or a room with live seats. `jamroom record` makes one.")
    number = log.calls.at(log.checked_tick(tick))
    if number is None:
        raise BadInput(
            f"tick {tick:,} has no call. The first is at tick {log.calls[0].tick if len(log.calls) else 1:,}."
        )
    if json:
        emit_json(log.calls.request(number).body)
    else:
        emit(call_lines(log.calls, number, width(), PRINTED))


def trace(
    file: Annotated[str, Argument(metavar="FILE", help="A transcript, or a folder or an archive of them.")],
    text: Annotated[str, Argument(metavar="TEXT", help="A phrase, in any letter case, or the id of a fact.")],
    json: o.Json = False,
    format: o.Format = None,
    chat: o.Chat = None,
    names: o.Names = None,
) -> None:
    """Show where a phrase was first said, and who received it."""
    from jamroom.rooms import api
    from jamroom.rooms.transcript.containers import SeveralTranscripts
    from jamroom.tui.reports import why_hints
    from jamroom.tui.reports.printing import emit, width
    from jamroom.tui.reports.trace import trace_lines

    try:
        log = read_transcript(file, format, chat=chat, names=names)
    except SeveralTranscripts:
        if chat or names:
            raise BadInput(f"{'--chat' if chat else '--name'} goes with one file only.") from None
        _trace_each(file, text, format, json)
        return
    if json:
        emit_json(api.trace(log, text))
    else:
        emit(trace_lines(log, text, min(width(), 120)))
        emit(why_hints.for_trace(api.trace(log, text), log, why_hints.source_of(file, format, chat)))


def _trace_each(folder: str, text: str, format: str | None, json: bool) -> None:
    from msgspec.structs import asdict

    from jamroom.rooms import api
    from jamroom.tui.reports.printing import emit, width
    from jamroom.tui.reports.trace import run_trace_lines, trace_totals

    traces = []
    for name, chat, log in _runs_in(folder, format):
        traces.append(found := api.trace(log, text))
        if json:
            emit_json({"file": name, "chat": chat} | asdict(found))
        else:
            emit(run_trace_lines(f"{name} · chat {chat:,}" if chat else name, found, width()))
    if not traces:
        raise BadInput("none of its files could be read.", file=folder)
    if not json:
        emit(trace_totals(traces, width()))


def _runs_in(folder: str, format: str | None) -> "Iterator[tuple[str, int | None, Log]]":
    """A file that cannot be read is named, and does not stop the rest."""
    from jamroom.rooms.transcript.containers import Containers
    from jamroom.rooms.transcript.reader import chats_apart

    with closing(Containers()) as containers:
        for member in containers.members(Path(folder)):
            if isinstance(member, BadInput):
                complain(str(member))
                continue
            notices: dict[str, None] = {}
            try:
                for chat, log in chats_apart(member, format):
                    notices |= dict.fromkeys(log.notices)
                    with log:
                        yield member.name, chat.number if chat else None, log
            except BadInput as error:
                notices[f"{member.name}: {error.cause}"] = None
            for notice in notices:
                complain(notice)


def read_transcript(
    file: str, format: str | None, folding: bool = True, chat: int | None = None, quiet: bool = False,
    names: list[str] | None = None,
) -> "Log":  # fmt: skip
    from jamroom.rooms.transcript.reader import TranscriptReader

    named = o.parse_names(names)
    reader = TranscriptReader(file, format, folding=folding, chat=chat, names=named)
    with progress_bar("Reading") as report:
        while progress := reader.read_on():
            report(progress.done)
    for notice in () if quiet else reader.log.notices:
        complain(notice)
    if named and not reader.log.records.requests:
        raise BadInput("--name needs a recording or a trace, which holds each request.", file=reader.name)
    for name, text in named:
        if name not in reader.log.head.roster.names:
            complain(f'--name {name} named nobody: no thread\'s first request held "{text}".')
    return reader.log

"""`show`, and reading the transcript that a command names."""

from typing import Annotated

from typer import Option

from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.events import Message, Stop
from jamroom.engine.log.log import Log
from jamroom.rooms.transcript.reader import TranscriptReader
from jamroom.tui.cli import options as o
from jamroom.tui.cli.terminal import complain, emit_json, progress_bar
from jamroom.tui.reports.printing import ChatPrinter, emit, message_record, print_view, width
from jamroom.tui.reports.prompt import call_lines
from jamroom.tui.text.colours import PRINTED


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
    if prompt is not None:
        if viewer or at is not None:
            raise BadInput("--prompt prints one request, so it takes neither --as nor --at.")
        _show_prompt(read_transcript(file, format, chat=chat, names=names), prompt, json)
        return
    log = read_transcript(file, format, folding=bool(viewer), chat=chat, names=names)
    tick = log.checked_tick(at if at is None else min(at, log.ticks))
    viewer = viewer and log.viewer(viewer)
    if viewer and not log.records.views:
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
            printer.event(event, log.chat_of(event.seq) if type(event) is Message else None)
            if type(event) is Stop:
                printer.aside(f"{event.reason}: {event.detail}")


def _show_prompt(log: Log, tick: int, json: bool) -> None:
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


def read_transcript(
    file: str, format: str | None, folding: bool = True, chat: int | None = None, quiet: bool = False,
    names: list[str] | None = None, measured: bool = True,
) -> Log:  # fmt: skip
    named = o.parse_names(names)
    reader = TranscriptReader(file, format, folding=folding, chat=chat, names=named, measured=measured)
    with progress_bar("Reading") as report:
        while progress := reader.read_more():
            report(progress.done)
    for notice in () if quiet else reader.log.notices:
        complain(notice)

    for name, text in named:
        if name not in reader.log.head.roster.names:
            complain(f'--name {name} named nobody: no thread\'s first request held "{text}".')
    return reader.log

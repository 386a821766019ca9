"""`trace`: following a phrase through one run, or through many."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Annotated

from msgspec.structs import asdict
from typer import Argument

from jamroom.engine.core.errors import BadInput
from jamroom.engine.log.log import Log
from jamroom.rooms import api
from jamroom.rooms.transcript.containers import Containers, SeveralTranscripts
from jamroom.rooms.transcript.reader import chats_apart
from jamroom.tui.cli import options as o
from jamroom.tui.cli.reading import read_transcript
from jamroom.tui.cli.terminal import complain, emit_json
from jamroom.tui.reports import why_hints
from jamroom.tui.reports.printing import emit, width
from jamroom.tui.reports.trace import run_trace_lines, trace_lines, trace_totals


def trace(
    file: Annotated[str, Argument(metavar="FILE", help="A transcript, or a folder or an archive of them.")],
    text: Annotated[str, Argument(metavar="TEXT", help="A phrase, in any letter case, or the id of a fact.")],
    json: o.Json = False,
    format: o.Format = None,
    chat: o.Chat = None,
    names: o.Names = None,
) -> None:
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


def _runs_in(folder: str, format: str | None) -> Iterator[tuple[str, int | None, Log]]:
    """A file that cannot be read is named, and does not stop the rest."""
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

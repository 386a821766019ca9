"""`calls`: a row for each call of a model, with its tokens and cost."""

from operator import attrgetter
from pathlib import Path
from typing import Annotated

from msgspec.structs import replace
from typer import Option

from jamroom.engine.core.errors import BadInput, unknown
from jamroom.engine.llm.call import PARTS
from jamroom.engine.log.log import Log
from jamroom.engine.text.wording import counted
from jamroom.rooms.experiments.costs import CallRow, call_rows
from jamroom.rooms.export.table import write_csv
from jamroom.rooms.io.files import STANDARD_INPUT
from jamroom.rooms.io.outputs import refuse_to_overwrite
from jamroom.tui.cli import options as o
from jamroom.tui.cli.reading import read_transcript
from jamroom.tui.cli.terminal import emit_json
from jamroom.tui.reports.calls import call_table, chat_titles, overview, totals_table
from jamroom.tui.reports.printing import emit, print_rows, width
from jamroom.tui.text.safe import line

LARGEST_FIRST = ("cost", "tokens_in", "tokens_cached", "tokens_out", "millis")
SORT_KEYS = (*LARGEST_FIRST, "tick", "agent", "chat", "thread", "parent", "model")
SHORT_KEYS = {
    "tokens": "tokens_in",
    "in": "tokens_in",
    "cached": "tokens_cached",
    "out": "tokens_out",
    "time": "millis",
}

Sort = Annotated[
    str | None,
    Option(metavar="KEY", help="List them by cost, tokens, time or a key of --json, in place of the tree."),
]
OneChat = Annotated[int | None, Option(metavar="N", min=1, help="List only the calls of this chat.")]


def calls(
    file: o.File, sort: Sort = None, json: o.Json = False, csv: o.Csv = None, chat: OneChat = None,
    names: o.Names = None, force: o.Force = False, format: o.Format = None,
) -> None:  # fmt: skip
    key = sort and SHORT_KEYS.get(sort.lower(), sort.lower())
    if key is not None and key not in SORT_KEYS:
        raise unknown("key to sort by", key, (*SORT_KEYS, *SHORT_KEYS))
    refuse_to_overwrite(csv, force, [file])
    log = read_transcript(file, format, names=names)
    rows = call_rows(log)
    if not rows:
        raise BadInput("it has no calls of a model. A recording, a trace or a room with live seats has.", file=file)
    if chat:
        chats = max(log.head.chats, *(row.chat or 1 for row in rows))
        if chat > chats:
            raise BadInput(f"it has no chat {chat:,}. It holds {counted(chats, 'chat')}.", file=file)
        rows = [row for row in rows if row.chat == chat]
        if log.head.chats > 1 and file != STANDARD_INPUT:  # each of several runs counts its own ticks once it is chosen
            log = read_transcript(file, format, chat=chat, names=names, quiet=True)
            rows = [replace(row, chat=chat) for row in call_rows(log)]
    if key:
        known = [row for row in rows if getattr(row, key) is not None]
        known.sort(key=attrgetter(key), reverse=key in LARGEST_FIRST)
        rows = known + [row for row in rows if getattr(row, key) is None]
    if csv:
        _write_csv(rows, csv, force)
    if json:
        for row in rows:
            emit_json(row)
    else:
        _print(log, rows, as_tree=not key)


def _write_csv(rows: list[CallRow], path: Path, force: bool) -> None:
    keys = [key for key in CallRow.__struct_fields__ if key != "parts"]
    records = ({key: getattr(row, key) for key in keys} | (row.parts or {}) for row in rows)
    write_csv(path, force, [*keys, *PARTS], records)


def _print(log: Log, rows: list[CallRow], as_tree: bool) -> None:
    emit(call_table(log, rows, width(), as_tree))
    emit([line(), *totals_table(rows, "agent", width(), {})])
    if len({row.chat for row in rows}) > 1:
        emit([line(), *totals_table(rows, "chat", width(), chat_titles(log))])
    emit([line()])
    print_rows(overview(log, rows))

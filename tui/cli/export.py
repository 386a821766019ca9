"""`export`: writing a transcript in another format."""

from pathlib import Path
from typing import Annotated

from typer import Option

from jamroom.engine.text.wording import counted
from jamroom.rooms.export import redaction, registry
from jamroom.rooms.io.outputs import refuse_to_overwrite
from jamroom.tui.cli import options as o
from jamroom.tui.cli.reading import read_transcript
from jamroom.tui.cli.terminal import emit_json, progress_bar
from jamroom.tui.reports.printing import emit
from jamroom.tui.text.safe import line


def export(
    file: o.File,
    out: Annotated[Path, Option("--out", "-o", metavar="OUT", help="A .html, .md, .svg, .csv or .jsonl file.")],
    redact: Annotated[
        bool, Option("--redact", help="Replace emails, phone numbers, card numbers and keys with placeholders.")
    ] = False,
    redact_also: Annotated[
        list[str] | None, Option(metavar="REGEX", help="Also replace whatever this matches. Implies --redact.")
    ] = None,
    force: o.Force = False,
    json: o.Json = False,
    format: o.Format = None,
    chat: o.Chat = None,
    names: o.Names = None,
) -> None:
    """A link to the page can name a place, as in run.html#tick=12&as=bo."""
    registry.exporter_for(out)  # a wrong name is refused before a long read
    refuse_to_overwrite(out, force, [file])
    patterns = o.patterns("--redact-also", redact_also)
    log, replaced = read_transcript(file, format, chat=chat, names=names), None
    if redact or patterns:
        log, replaced = redaction.redacted(log, patterns)
    with progress_bar("Writing") as report:
        registry.export(log, out, force, report)
    if json:
        emit_json(
            {"file": str(out), "messages": len(log.messages)} | ({} if replaced is None else {"redacted": replaced})
        )
    else:
        note = "" if replaced is None else f" Redacted {redaction.in_words(replaced)}."
        emit([line(f"Wrote {out}: {counted(len(log.messages), 'message')}.{note}")])

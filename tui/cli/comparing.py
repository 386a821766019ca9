"""The commands that set a transcript beside another, or turn it into something else."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from jamroom.engine.core.errors import BadInput
from jamroom.rooms.io.files import STANDARD_INPUT
from jamroom.rooms.io.outputs import refuse_to_overwrite
from jamroom.tui.cli import options as o
from jamroom.tui.cli.reading import read_transcript
from jamroom.tui.cli.terminal import emit_json, progress_bar


def diff(
    a: Annotated[str, Argument(metavar="A", help="A transcript, ours or another framework's.")],
    b: Annotated[str, Argument(metavar="B", help="Another; one of the two may be -, a pipe.")],
    ignore: Annotated[
        list[str] | None, Option(metavar="REGEX", help="In recordings, let whatever this matches differ. May repeat.")
    ] = None,
    json: o.Json = False,
    format: o.Format = None,
    names: o.Names = None,
) -> None:
    """Show where two runs part, which prompts changed, and their summaries side by side."""
    from jamroom.rooms.experiments.diff import compare_runs
    from jamroom.rooms.transcript.tolerances import ignored_patterns
    from jamroom.tui.reports.comparison import comparison_lines
    from jamroom.tui.reports.printing import emit, width

    if a == b == STANDARD_INPUT:
        raise BadInput("only one of the two transcripts can come from standard input.")
    ignored = ignored_patterns(ignore or ())
    ours, theirs = read_transcript(a, format, names=names), read_transcript(b, format, names=names)
    found = compare_runs(ours, theirs, ignored)
    if json:
        part, calls = found.parting, found.calls
        emit_json({"same": part is None, "tick": part and part.tick, "parting": part,
                   "parting_in_words": found.parting_in_words, "settings": found.settings,
                   "prompts": calls.prompts if calls else [], "usage": found.usage,
                   "a": ours.summary, "b": theirs.summary})  # fmt: skip
    else:
        emit(comparison_lines([(a, ours), (b, theirs)], found, width()))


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
    """Write a transcript as a web page, Markdown, a plot or a table of gauges, or our own format.

    A link to the page can name a place, as in run.html#tick=12&as=bo.
    """
    from jamroom.engine.text.wording import counted
    from jamroom.rooms.export import redaction, registry
    from jamroom.tui.reports.printing import emit
    from jamroom.tui.text.safe import line

    registry.exporter_for(out)  # a wrong name is refused before a long read
    refuse_to_overwrite(out, force, [file])
    patterns = redaction.compiled(redact_also or ())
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

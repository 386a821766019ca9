"""`diff`: two runs side by side."""

from typing import Annotated

from typer import Argument

from jamroom.engine.core.errors import BadInput
from jamroom.rooms.experiments.diff import compare_runs
from jamroom.rooms.io.files import STANDARD_INPUT
from jamroom.tui.cli import options as o
from jamroom.tui.cli.reading import read_transcript
from jamroom.tui.cli.terminal import emit_json
from jamroom.tui.reports.comparison import comparison_lines
from jamroom.tui.reports.printing import emit, width


def diff(
    a: Annotated[str, Argument(metavar="A", help="A transcript, ours or another framework's.")],
    b: Annotated[str, Argument(metavar="B", help="Another; one of the two may be -, a pipe.")],
    ignore: o.Ignore = None,
    json: o.Json = False,
    format: o.Format = None,
    names: o.Names = None,
) -> None:
    if a == b == STANDARD_INPUT:
        raise BadInput("only one of the two transcripts can come from standard input.")
    ignored = o.patterns("--ignore", ignore)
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

"""Many runs as a table, for the terminal and for the screen that chooses one."""

import os
from collections import Counter
from collections.abc import Sequence

from rich.cells import cell_len
from rich.text import Text

from jamroom.engine.text.wording import counted
from jamroom.rooms.experiments.survey import Run, RunTotals
from jamroom.tui.text.colours import BOLD, Colours
from jamroom.tui.text.prose import hanging
from jamroom.tui.text.safe import fitted, line, safe_line, shorten_middle

FIGURES = f"  {'stop':<11} {'turns':>6} {'tokens':>9}  "
NARROWEST_NAME, WIDEST_NAME, FOR_FINDINGS = 12, 60, 20


def run_lines(runs: Sequence[Run], colours: Colours, width: int) -> list[Text]:
    """A heading, and then a line for each run."""
    names = _names(runs)
    widest = max(map(cell_len, ["run", *names]))
    room = min(widest, WIDEST_NAME, max(NARROWEST_NAME, width - len(FIGURES) - FOR_FINDINGS))
    lines = [line((f"{'run':<{room}}{FIGURES}findings", colours.dim))]
    for name, run in zip(names, runs, strict=True):
        stop = run.stop.reason if run.stop else "–"
        kinds = Counter(found.kind for found in run.findings)
        found = ", ".join(f"{kind} ×{count}" if count > 1 else kind for kind, count in kinds.items())
        tokens = "–" if run.tokens is None else f"{run.tokens:,}"
        lines.append(
            line(
                fitted(line(name if name.startswith("#") else shorten_middle(name, room)), room),
                (f"  {stop:<11}", colours.stop(stop) if run.stop else colours.dim),
                f" {run.turns:>6,} {tokens:>9}  ",
                (f"◆ {found}", colours.warn) if found else ("none", colours.dim),
            )
        )
    return lines


def _names(runs: Sequence[Run]) -> list[str]:
    """Without the folder that they share. The chats of one file go by their titles."""
    if len({run.file for run in runs}) == 1 and runs[0].chat:
        return [safe_line(f"#{run.chat} {run.title}" if run.chat else run.title) for run in runs]
    shared = os.path.commonprefix([run.file for run in runs]).rfind(os.sep) + 1  # noqa: RUF071 (cut back to a folder)
    return [safe_line(run.file[shared:]) + (f" #{run.chat}" if run.chat else "") for run in runs]


def total_lines(totals: RunTotals, colours: Colours, width: int) -> list[Text]:
    amounts = [counted(totals.turns, "turn"), counted(totals.tokens, "token") if totals.tokens else ""]
    amounts.append(f"{counted(totals.unread, 'file')} not read" if totals.unread else "")
    found = " · ".join(f"{kind} in {counted(count, 'run')}" for kind, count in totals.findings.items())
    rows = {
        "total": line((counted(totals.runs, "run"), BOLD), *(f" · {amount}" for amount in amounts if amount)),
        "stops": line(" · ".join(f"{stop} {count:,}" for stop, count in totals.stops.items())),
        "findings": line(found or "none"),
    }
    return [row for label, text in rows.items() for row in hanging(line((f"{label:<9}", colours.dim)), text, width)]

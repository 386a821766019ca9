"""The command that finds a cause by experiment."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

import typer
from rich.text import Text
from typer import Option

from jamroom.engine.text.wording import counted
from jamroom.rooms.why.experiment import Goal, load_check
from jamroom.rooms.why.investigation import Investigation, experiment_for
from jamroom.tui.cli import options as o
from jamroom.tui.cli.reading import read_transcript
from jamroom.tui.cli.terminal import ask_to_allow, complain, emit_json, invocation
from jamroom.tui.reports.printing import emit, width
from jamroom.tui.reports.why import WhyReport
from jamroom.tui.text.colours import PRINTED
from jamroom.tui.text.safe import line


def why(
    file: o.File,
    at: Annotated[
        int | None, Option(metavar="TICK", help="The call to send again. Of a whole run, judge from here on.")
    ] = None,
    want: Annotated[str | None, Option(metavar="TEXT", help="A good reply holds this text.")] = None,
    avoid: Annotated[str | None, Option(metavar="TEXT", help="A good reply does not hold this text.")] = None,
    check: Annotated[
        str | None, Option(metavar="FILE.py:FUNCTION", help="Given each trial's log, it returns true for a good one.")
    ] = None,
    rerun: Annotated[bool, Option("--rerun", help="Run the whole program, with its tools, for each trial.")] = False,
    max_calls: Annotated[int, Option(metavar="N", help="Make no more calls than this.")] = 200,
    jobs: Annotated[
        int | None, Option(metavar="N", help="Trials at once.  [default: 4 of one call, 1 of a whole run]")
    ] = None,
    upstream: Annotated[str | None, Option(metavar="URL", help="Send the calls to this server.")] = None,
    trust: o.Trust = False, json: o.Json = False, format: o.Format = None, chat: o.Chat = None,
    names: o.Names = None,
) -> None:  # fmt: skip
    log = read_transcript(file, format, chat=chat, names=names)
    experiment = experiment_for(log, file, Goal(want, avoid, load_check(check) if check else None), at, rerun, upstream)
    investigation = Investigation(experiment, max_calls, jobs)
    if experiment.actions and not trust:
        ask_to_allow(list(experiment.actions), "search")
    if experiment.destination:
        complain(f"making up to {counted(max_calls, 'call')} to {experiment.destination}. Ctrl-C stops sooner.")
    report = WhyReport(experiment, log.head.roster, PRINTED, width())
    with _redrawn(lambda: report.progress(investigation.progress, max_calls)):
        answer = investigation.run()
    if json:
        emit_json(answer)
    else:
        emit(report.answer(answer))
        if answer.cause and (fork := experiment.fork_for(answer.cause.changes)):
            given = {"--format": format, "--chat": chat, "--upstream": upstream if log.header.program else None}
            flags = [word for flag, value in given.items() if value for word in (flag, value)]
            command = invocation("fork", file, "--at", fork.tick, *fork.flags(), *flags, "--watch")
            emit([line(("To see it:  ", PRINTED.dim), command)])
    raise typer.Exit({"interrupted": 130, "failed": 1}.get(answer.stopped or "", 0))


@contextmanager
def _redrawn(draw: Callable[[], list[Text]]) -> Iterator[None]:
    """Keeps these lines up to date on a terminal, and takes them away at the end."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.live import Live

    console = Console(stderr=True)
    with Live(console=console, transient=True, refresh_per_second=10, get_renderable=lambda: Text("\n").join(draw())):
        yield

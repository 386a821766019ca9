"""`report`: the summary of one transcript, or a row for each of many runs."""

from pathlib import Path
from typing import Annotated

from msgspec.structs import asdict
from typer import Argument, Exit, Option

from jamroom.engine.core.errors import BadInput, unknown
from jamroom.engine.log.detector_runner import kinds_of_finding
from jamroom.engine.log.log import Log
from jamroom.engine.text.wording import named
from jamroom.rooms.experiments.survey import Run, Survey, survey, write_runs
from jamroom.rooms.io.files import STANDARD_INPUT
from jamroom.rooms.io.outputs import refuse_to_overwrite
from jamroom.rooms.transcript.containers import archive_around, holds_many
from jamroom.tui.cli import options as o
from jamroom.tui.cli.reading import read_transcript
from jamroom.tui.cli.terminal import complain, emit_json, progress_bar
from jamroom.tui.reports import why_hints
from jamroom.tui.reports.charts import matrix_lines, plot_lines
from jamroom.tui.reports.printing import emit, print_summary, width
from jamroom.tui.reports.runs import run_lines, total_lines
from jamroom.tui.text.colours import PRINTED
from jamroom.tui.text.safe import line

ANY = "any"
TRANSCRIPT_SUFFIXES = {".json", ".jsonl", ".ndjson", ".db", ".sqlite", ".eval", ".zip", ".gz", ".tar"}
Files = Annotated[list[str], Argument(metavar="FILE...", help="Transcripts, folders or archives; - is a pipe.")]
FailOn = Annotated[list[str] | None, Option(metavar="KIND", help="Exit with 1 on this finding, or `any`. May repeat.")]
Jobs = Annotated[int | None, Option(metavar="N", min=1, help="Processes.  [default: one for each core]")]


def report(
    files: Files, json: o.Json = False, csv: o.Csv = None, fail_on: FailOn = None, chat: o.Chat = None,
    jobs: Jobs = None, force: o.Force = False, format: o.Format = None, names: o.Names = None,
) -> None:  # fmt: skip
    failing, path = _kinds(fail_on or []), Path(files[0])
    refuse_to_overwrite(csv, force, [file for file in files if not Path(file).is_dir()])
    if len(files) > 1 and (chat or STANDARD_INPUT in files):
        raise BadInput(f"{'--chat' if chat else 'a pipe'} goes with one file only.")
    if len(files) > 1 and names:
        raise BadInput("--name goes with one file only.")
    if len(files) > 1 or (holds_many(path) and not (chat or names)):
        many = _report_many(files, format, jobs, json)
    else:
        log = read_transcript(files[0], format, chat=chat, names=names)
        _print_one(log, json, files[0], format, chat)
        if log.head.chats > 1 and (path.is_file() or archive_around(path)) and (csv or not json):
            many = _surveyed(files, format, jobs)
            if not json:
                _print_many(many, apart=True)
        elif csv and not chat:
            many = Survey.of(Run.for_each_chat(log, files[0]))
        else:
            many = Survey.of([Run.of(log, files[0], chat)] if csv or failing else [])
    if csv:
        refuse_to_overwrite(csv, force, {run.file for run in many.runs})
        write_runs(many, csv, force)
    if met := [f"{kind} in {count:,}" for kind, count in many.totals.findings.items() if kind in failing]:
        complain(f"--fail-on found {', '.join(met)} of the runs.")
    if failing and (unchecked := _unchecked(many, files)):
        causes = "missing, damaged, unfinished or unreadable"
        raise BadInput(f"--fail-on could not check all of {named(unchecked)}: {causes}.")
    if met:
        raise Exit(1)


def _unchecked(many: Survey, files: list[str]) -> list[str]:
    """A folder may hold other files beside its transcripts, so there only a likely transcript counts."""
    given = set(map(Path, files))
    unread = [Path(each.file) for each in many.unread]
    missed = [str(path) for path in unread if path in given or TRANSCRIPT_SUFFIXES.intersection(path.suffixes)]
    return list(dict.fromkeys([*missed, *(run.file for run in many.runs if run.damaged)]))


def _kinds(written: list[str]) -> set[str]:
    kinds = [kind.strip().lower().replace("-", "_") for each in written for kind in each.split(",")]
    for kind in kinds:
        if kind not in (*kinds_of_finding(), ANY):
            raise unknown("kind of finding", kind, (*kinds_of_finding(), ANY))
    return set(kinds_of_finding() if ANY in kinds else kinds)


def _surveyed(files: list[str], format: str | None, jobs: int | None) -> Survey:
    with progress_bar("Reading") as progress:
        return survey(files, format, jobs, progress)


def _report_many(files: list[str], format: str | None, jobs: int | None, json: bool) -> Survey:
    """A folder or an archive that holds one transcript is reported as that transcript, too."""
    many = _surveyed(files, format, jobs)
    for each in many.unread:
        complain(f"{each.file}: {each.cause}")
    if not many.runs:
        raise Exit(2)
    for notice in many.notices:
        complain(notice)
    only = None
    if len(files) == 1 and len({run.file for run in many.runs}) == 1:
        only = read_transcript(many.runs[0].file, format, quiet=True)
    if json:
        emit_json((asdict(only.summary) if only else {}) | asdict(many))
        return many
    if only:
        _print_one(only, False, many.runs[0].file, format)
    if len(many.runs) > 1 or not only:
        _print_many(many, apart=only is not None)
    return many


def _print_one(log: Log, json: bool, file: str, format: str | None, chat: int | None = None) -> None:
    if json:
        emit_json(log.summary)
        return
    source = why_hints.source_of(file, format, chat)
    if log.records.requests and len(log.calls):
        from jamroom.tui.reports.calls import print_program_report

        print_program_report(log, source)
        return
    print_summary(log, source)
    if log.head.chats == 1:
        emit([line(), *plot_lines(log, PRINTED, min(width(), 100)), *matrix_lines(log, PRINTED, min(width(), 160))])


def _print_many(many: Survey, apart: bool) -> None:
    rows = run_lines(many.runs, PRINTED, width())
    emit([*[line()] * apart, *rows, line(), *total_lines(many.totals, PRINTED, width())])

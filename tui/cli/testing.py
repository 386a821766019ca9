"""`test`: run a recorded program again, with no model, and fail if it would have sent anything else."""

import os
import re
import tempfile
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Exit, Option

from jamroom.engine.core.errors import BadInput
from jamroom.engine.log.log import Log
from jamroom.engine.text.wording import counted
from jamroom.rooms.io.files import STANDARD_INPUT
from jamroom.rooms.recording.forking import command_and_folder
from jamroom.rooms.recording.program import check_runnable
from jamroom.rooms.recording.recording import Recording, RecordingPlan
from jamroom.rooms.recording.testing import (
    ProgramTest,
    ReplayResult,
    check_rewritable,
    copy_recording,
    open_recording,
    sites_in,
)
from jamroom.tui.cli import options as o
from jamroom.tui.cli.headless_recording import say_what_is_missing
from jamroom.tui.cli.terminal import ask_to_allow, complain, emit_json, invocation
from jamroom.tui.reports.call_changes import change_lines
from jamroom.tui.reports.printing import emit, width
from jamroom.tui.text.colours import BOLD, PRINTED
from jamroom.tui.text.safe import line, safe

MOST_LEARNED_SHOWN = 5


def test(
    context: Context,
    words: Annotated[
        list[str], Argument(metavar="FILE... [-- COMMAND...]", help="Recordings. A command replaces theirs.")
    ],
    ignore: o.Ignore = None,
    learn: Annotated[
        bool, Option("--learn", help="On the unchanged program: note in the recording which values vary by themselves.")
    ] = False,
    update: Annotated[bool, Option("--update", help="Record afresh. This calls the model.")] = False,
    upstream: o.Upstream = None,
    trust: Annotated[bool, Option("--trust", help="Run the recorded command without asking.")] = False,
    json: o.Json = False,
) -> None:  # fmt: skip
    command = context.meta["after_dashes"]
    files, ignored = words[: len(words) - len(command)], o.patterns("--ignore", ignore)
    if not files or STANDARD_INPUT in files:
        raise BadInput("name a recording's file, as in `jamroom test run.jsonl -- python app.py`.")
    if learn and update:
        raise BadInput("--update and --learn each run the program. Give --update first, and then --learn.")
    if upstream and not update:
        raise BadInput("--upstream needs --update: otherwise no model is called.")
    # Every file is checked before any program runs.
    prepared = [(file, *_prepare(file, command, learn, update)) for file in files]
    if not (command or trust):
        ask_to_allow(list(dict.fromkeys(plan.action for _, _, plan in prepared)), "test")
    failed = 0
    for file, log, plan in prepared:
        if log is None or update:
            failed += not _update(file, log, replace(plan, upstream=upstream), json)
        else:
            failed += not _run(file, log, plan, ignored, learn, json, ["--", *command] if command else [])
    if len(files) > 1 and not json:
        print(f"{len(files) - failed:,} {'updated' if update else 'passed'}, {failed:,} failed.")
    raise Exit(1 if failed else 0)


def _prepare(file: str, command: Sequence[str], learn: bool, update: bool) -> tuple[Log | None, RecordingPlan]:
    """With `update` and a command, a recording that is missing or damaged has no log, and is made again."""
    log, folder, exists = None, os.getcwd(), os.path.exists(file)
    advice = f"To record it: {invocation('record', '--save', file, '--', *(command or ['COMMAND']))}"
    if not exists and not (update and command and Path(file).parent.is_dir()):
        raise BadInput(f"there is no such recording. {advice}", file=file)
    try:
        log = open_recording(file) if exists else None
    except BadInput as error:
        if not (update and command):
            raise BadInput(f"{error.cause} {advice.replace(' --save', ' --force --save', 1)}", file=file) from None
    if exists and (learn or update):
        check_rewritable(Path(file))
    try:
        if log:
            command, folder = command_and_folder(log, command, "test FILE")
        check_runnable(command, folder)
    except BadInput as error:
        raise BadInput(error.cause, file=file) from None
    return log, RecordingPlan(
        command=command, folder=folder, output="stderr", names=log.header.given_names if log else ()
    )


def _run(
    file: str, log: Log, plan: RecordingPlan, ignored: Sequence[re.Pattern[str]], learn: bool, json: bool,
    given: Sequence[str],
) -> bool:  # fmt: skip
    for pauses in (True, False):
        try:
            run = ProgramTest(log, plan.command, plan.folder, ignored=ignored, learning=learn, pauses=pauses)
        except BadInput as error:
            raise BadInput(error.cause, file=file) from None
        verdict = run.wait()
        if not (pauses and run.may_have_lost_a_race):
            break
        complain(f"{file}: tick {verdict.tick:,} differs as it would in a race. Trying once more, with other timing.")
    learned = {} if verdict.problem else run.learned
    if learned:
        copy_recording(Path(file), Path(file), list(learned))
    examples = [f"{values[0].old} is now {values[0].new}" for values in learned.values()]
    if json:
        emit_json({
            "file": file, "passed": not verdict.problem, "calls": verdict.calls, "problem": verdict.problem or None,
            "tick": verdict.tick, "agent": verdict.agent, "changes": [each._asdict() for each in verdict.changes],
            "learned": len(learned),
        })  # fmt: skip
    else:
        _print(file, verdict, _notes_on_learning(verdict, examples) if learn else _advice(file, log, verdict, given))
    return not verdict.problem


def _advice(file: str, log: Log, verdict: ReplayResult, given: Sequence[str]) -> list[str]:
    if not verdict.is_a_change:
        return []
    if log.header.program is None:
        return ["If you meant this change, record the cassette again. To let some text differ, give --ignore REGEX."]
    advice = [f"If you meant this change, record again: {invocation('test', '--update', file, *given)}"]
    if verdict.may_vary_by_itself:
        advice.append(f"If it varies by itself, note that once: {invocation('test', '--learn', file, *given)}")
    return advice


def _notes_on_learning(verdict: ReplayResult, examples: list[str]) -> list[str]:
    if verdict.problem:
        return ["Nothing was learned. --learn takes only numbers and ids; let other text differ with --ignore REGEX."]
    if not examples:
        return ["Nothing else varies, so the recording is left as it was."]
    more = [f"  and {len(examples) - MOST_LEARNED_SHOWN:,} more"] if len(examples) > MOST_LEARNED_SHOWN else []
    shown = [f"  {example}" for example in examples[:MOST_LEARNED_SHOWN]]
    heading = f"Noted in the recording that values vary by themselves in {counted(len(examples), 'place')}:"
    return [heading, *shown, *more]


def _print(file: str, verdict: ReplayResult, notes: Sequence[str]) -> None:
    status = ("FAILED ", PRINTED.warn + BOLD) if verdict.problem else ("passed ", PRINTED.accent + BOLD)
    outcome = verdict.problem or f"{counted(verdict.calls, 'call')}, as recorded."
    lines = [line(status, (file, BOLD), f": {outcome}")]
    for what, removed, added in verdict.changes:
        lines += [line(f"  {what}"), *change_lines(removed, added, max(width(), 120))]
    emit([*lines, *map(line, notes)])


def _update(file: str, old: Log | None, plan: RecordingPlan, json: bool) -> bool:
    """The old recording stays unless the new run ends as well as it did."""
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "new.jsonl")
        with closing(Recording(replace(plan, save=draft))) as recording:
            recording.wait()
        stop, calls, problem = recording.log.head.stop, len(recording.log.calls), recording.recorder.saver.failure
        failed_before = old and old.head.stop and old.head.stop.reason == "failed"
        ended_worse = stop and stop.reason != "finished" and not failed_before
        if stop and (not calls or ended_worse or recording.log.calls[-1].exchange.error):
            problem = stop.detail
        if not problem:
            copy_recording(draft, Path(file), sites_in(Path(file)))
    if not calls or plan.names:
        say_what_is_missing(recording)
    if problem:
        complain(f"{file} is left as it was. {problem}")
    if json:
        emit_json({"file": file, "updated": not problem, "calls": calls, "problem": problem or None})
    elif not problem:
        print(safe(f"updated {file}: {counted(calls, 'call')}."))
    return not problem

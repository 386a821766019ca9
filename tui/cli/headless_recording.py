"""Recording with no screen. Standard output is the program's, so jamroom writes to standard error."""

import os
import re
import signal
import sys
import time
from contextlib import redirect_stdout, suppress
from types import FrameType

import typer

from jamroom.engine.llm.providers import PROVIDERS
from jamroom.engine.text.wording import counted
from jamroom.rooms.recording.recording import Recording, RecordingPlan
from jamroom.rooms.transcript.tolerances import RANDOM_ID
from jamroom.tui.cli.terminal import complain, emit_json, invocation
from jamroom.tui.reports import why_hints
from jamroom.tui.reports.printing import print_findings, print_rows, summary_rows
from jamroom.tui.text.safe import safe

TWICE_SECONDS = 2.0  # a second Ctrl-C within this kills the program
MOST_IDS_SHOWN = 5
PASSED_ON = signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGUSR1, signal.SIGUSR2
FROM_THE_KEYBOARD = signal.SIGINT, signal.SIGQUIT


def record_headless(plan: RecordingPlan, json: bool = False) -> None:
    """Run the program to its end, and exit as it did."""
    recording = Recording(plan)
    _pass_signals_to(recording)
    if not plan.command:
        print(*recording.exports, sep="\n", flush=True)
        complain("set those where your program starts. Ctrl-C ends the recording.")
    status = recording.wait()
    if json:
        emit_json(recording.log.summary)
    with suppress(OSError):  # the terminal may be gone, and the status still matters
        _print_outcome(recording, json)
    raise typer.Exit(status)


def _pass_signals_to(recording: Recording) -> None:
    last_interrupt = -TWICE_SECONDS

    def pass_on(number: int, frame: FrameType | None) -> None:
        nonlocal last_interrupt
        if number == signal.SIGINT:
            again, last_interrupt = time.monotonic() - last_interrupt < TWICE_SECONDS, time.monotonic()
            if again:
                recording.interrupted = True
                recording.send(signal.SIGKILL)
                return
        if not (recording.child and number in FROM_THE_KEYBOARD and _is_in_foreground()):
            recording.send(signal.Signals(number))

    for number in PASSED_ON:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, pass_on)


def _is_in_foreground() -> bool:
    """The terminal then signals the program itself, which must not be signalled twice."""
    with suppress(OSError), open("/dev/tty", "rb", buffering=0) as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False


def _print_outcome(recording: Recording, json: bool) -> None:
    if recording.log.ticks and not json:
        with redirect_stdout(sys.stderr):
            print()
            summary = recording.log.summarise()
            print_rows({label: text for label, text in summary_rows(summary).items() if label != "harmony"})
            print_findings(recording.log, why_hints.source_of(recording.recorder.saver.path))
    elif recording.replay_failure:
        complain(recording.replay_failure)
    say_what_is_missing(recording)
    saver = recording.recorder.saver
    if saver.failure:
        complain(f"not saved: {saver.failure}")
    elif recording.log.ticks:
        print(safe(f"Saved the recording. To open it: {invocation('replay', saver.path)}"), file=sys.stderr)


def print_output(recording: Recording) -> None:
    """What the program printed while the screen had the terminal."""
    for line in recording.child.lines if recording.child else ():
        print(safe(line))


def say_what_is_missing(recording: Recording) -> None:
    recorder, fork, editing = recording.recorder, recording.plan.fork, recording.editing
    if recorder.unread:
        complain(f"{counted(len(recorder.unread), 'call')} passed unread: {recorder.unread[-1]}.")
    elif not recording.log.ticks and not recording.interrupted and not recording.replay_failure:
        complain(f"no model call was recorded. {_why_no_call(recording)}")
    if unnamed := [who for who in recording.log.head.roster.agents if re.fullmatch(r"agent-\d+", who)]:
        complain(f'to name {unnamed[0]}, record with --name "NAME=some words of its system prompt".')
    for name, text in recording.plan.names:
        if recording.log.ticks and name not in recording.log.head.roster.names:
            complain(f'--name {name} named nobody: no system prompt held "{text}".')
    if fork and editing and fork.change.say and not editing.told and not recording.replay_failure:
        complain(f"nobody was told: {fork.to or 'the program'} made no call after tick {fork.change.tick:,}.")
    allowed = recording.replay.allowed if recording.replay else ()
    if ids := [f"{each.old} is now {each.new}" for each in allowed if each.tolerance == RANDOM_ID.name]:
        more = f", and {len(ids) - MOST_IDS_SHOWN:,} more" if len(ids) > MOST_IDS_SHOWN else ""
        complain(f"these were taken for random ids, and allowed to differ: {', '.join(ids[:MOST_IDS_SHOWN])}{more}.")


def _why_no_call(recording: Recording) -> str:
    if path := recording.proxy.other_request:
        return f"The program asked for {path}, and jamroom reads only OpenAI's, Anthropic's and Gemini's chat APIs."
    if recording.status:
        return f"The program ended first, with status {recording.status}."
    variables = " or ".join(each.variables[0] for each in PROVIDERS)
    return (
        "A base URL that is set in code, or by a .env file that overrides the environment, goes past jamroom: "
        f"have the client read {variables}, and give its address as --upstream."
    )

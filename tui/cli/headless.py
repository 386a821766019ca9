"""`run`: playing a room to its stop with no screen. Rich is imported only if something is printed for a person."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import typer

from jamroom.engine.core.events import Exchange
from jamroom.engine.core.turn import Reply, Turn
from jamroom.engine.text.wording import counted, well_formed
from jamroom.rooms.io.outputs import refuse_to_overwrite
from jamroom.rooms.roomfile.loader import inputs_of, read_room
from jamroom.rooms.run.room import TICKS_PER_WRITE, Room
from jamroom.rooms.seats.prompt import line_for
from jamroom.rooms.seats.seat import OnText, Seat
from jamroom.rooms.seats.seating import seats_for
from jamroom.tui.cli import options as o
from jamroom.tui.cli.signals import on_exit_signal
from jamroom.tui.cli.terminal import complain, emit_json, get_consent, progress_bar


def run(
    room: o.Room, save: o.Save = None, json: o.Json = False, force: o.Force = False,
    seed: o.Seed = None, ticks: o.Ticks = None, arm: o.Arm = None, settings: o.Settings = None,
    model: o.Model = None, base_url: o.BaseUrl = None, trust: o.Trust = False,
    cases: o.Cases = None, case: o.Case = None,
) -> None:  # fmt: skip
    options = o.room_options(seed, ticks, arm, settings, model, base_url, cases, case)
    header = read_room(room).header(options)
    refuse_to_overwrite(save, force, inputs_of(room, header))
    get_consent([header], options, trust)
    run_headless(Room.open(header, seats_for(header.room, header.folder)), save, force, json)


def run_headless(room: Room, save: Path | None, force: bool, json: bool) -> None:
    room.seats = {name: LineSeat() if seat.at_keyboard else seat for name, seat in room.seats.items()}
    inherited = room.log.appended
    if save:
        room.save(save, force)
    try:
        with _interruptions(room) as interrupted, suppress(KeyboardInterrupt):
            if json:
                _run_quietly(room, interrupted)
            else:
                _run_printing(room, interrupted)
    finally:
        room.close()
    summary = room.log.summary
    if json:
        emit_json(summary)
    else:
        from jamroom.tui.reports import why_hints
        from jamroom.tui.reports.printing import print_summary

        print()
        print_summary(room.log, why_hints.source_of(save))
    if room.writer and room.writer.failure:
        raise room.writer.failure
    if interrupted:
        raise typer.Exit(128 + interrupted[0])
    if summary.stop and summary.stop.reason == "failed":  # first, since a scorer often fails for that very reason
        complain(summary.stop.detail)
        raise typer.Exit(1)
    if summary.score and summary.score.error:
        complain(f"the scorer failed: {summary.score.error}")
        raise typer.Exit(1)
    calls = [event for event in room.log.take_new(inherited) if type(event) is Exchange] if room.seats else []
    for warning in {call.seat: call.caption() for call in calls if call.warning}.values():
        complain(warning)
    if cut := [call for call in calls if call.cut and not call.error]:
        replies = counted(len(cut), "reply was", "replies were")
        complain(f"{replies} cut off. The last was {cut[-1].seat}'s, at tick {cut[-1].tick}: {cut[-1].cut}.")
    if failed := [call for call in calls if call.error]:
        complain(f"{counted(len(failed), 'call')} failed. The last was to {failed[-1].seat}: {failed[-1].error}")


def _run_quietly(room: Room, interrupted: list[int]) -> None:
    budget, batch = room.log.head.spec.policy.max_ticks, 1 if room.seats else TICKS_PER_WRITE
    with progress_bar("Running") as report:
        while room.can_go_on and not interrupted:
            room.run(batch)
            report(room.tick / max(1, budget))


def _run_printing(room: Room, interrupted: list[int]) -> None:
    from jamroom.tui.reports.printing import ChatPrinter

    printer = ChatPrinter(room.log.head.roster, room.log.head.spec.policy.max_ticks)
    try:
        for event in room.log.between(room.tick, room.tick):
            printer.event(event)
        while room.can_go_on and not interrupted:
            if room.seats:
                sys.stdout.flush()  # the next line may be a long time coming
            for event in room.step():
                printer.event(event)
    except BrokenPipeError:
        if room.writer:  # nobody is reading any more, but the file should still be whole
            _run_quietly(room, interrupted)
        raise


@contextmanager
def _interruptions(room: Room) -> Iterator[list[int]]:
    """Lists the signals received. To keep the log whole, they end a run only between ticks or in a wait for a seat."""
    interrupted: list[int] = []

    def note(number: int) -> None:
        interrupted.append(number)
        room.conductor.halted = True
        if room.asking:
            raise KeyboardInterrupt

    with on_exit_signal(note):
        yield interrupted


class LineSeat(Seat):
    """A human seat: it asks on standard error, and reads a line of standard input."""

    def __init__(self) -> None:
        self._briefing = ""
        self._shown: set[int] = set()

    def answer(self, turn: Turn, on_text: OnText) -> Reply:
        from jamroom.tui.text.safe import safe

        news = [turn.briefing] if turn.briefing != self._briefing else []
        news += [line_for(message, turn.agent) for message in turn.view if message.seq not in self._shown]
        self._briefing, self._shown = turn.briefing, {message.seq for message in turn.view}
        print(safe("\n".join(["", *news, turn.rules, f"{turn.agent}> "])), end="", file=sys.stderr, flush=True)
        try:
            typed = sys.stdin.readline() if sys.stdin else ""
        except (OSError, ValueError):
            typed = ""
        if not (typed and sys.stdin.isatty()):
            print(file=sys.stderr)
        error = "" if typed else "standard input has ended"
        return Reply(well_formed(typed.strip()), Exchange(turn.tick, turn.agent, error=error), "nothing to add")

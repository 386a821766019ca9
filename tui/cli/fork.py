"""`fork`: going on from a tick of a room or of a recorded program, with a change."""

import dataclasses
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

from msgspec.structs import asdict, replace
from typer import Argument, Option

from jamroom.engine.core.errors import BadInput
from jamroom.engine.log.log import Log
from jamroom.rooms.io.escaping import command_line
from jamroom.rooms.io.files import STANDARD_INPUT
from jamroom.rooms.io.outputs import refuse_to_overwrite
from jamroom.rooms.roomfile.change import Change
from jamroom.rooms.roomfile.loader import Options
from jamroom.tui.cli import options as o
from jamroom.tui.cli.reading import read_transcript
from jamroom.tui.cli.screen import show_room
from jamroom.tui.cli.terminal import ask_to_allow, complain, get_consent, take_terminal


def fork(
    file: o.File,
    last: Annotated[str, Option("--at", metavar="TICK", help="The last tick to keep, or `end`.")],
    command: Annotated[
        list[str] | None, Argument(metavar="[-- COMMAND...]", help="For a recording: run this in place of its command.")
    ] = None,
    say: Annotated[str | None, Option(metavar="TEXT", help="What the operator says next.")] = None,
    to: Annotated[str | None, Option(metavar="AGENT", help="--say, --deliver or --withhold for it alone.")] = None,
    deliver: Annotated[
        list[int] | None, Option(metavar="SEQ", help="Show this message to agents who lack it. May repeat.")
    ] = None,
    withhold: Annotated[list[int] | None, Option(metavar="SEQ", help="Hide this message. May repeat.")] = None,
    desk: Annotated[str, Option(metavar="NAME", help="The desk at which to --say it.")] = "general",
    edit: Annotated[str | None, Option(metavar="TEXT", help="New words for the message at TICK.")] = None,
    save: o.Save = None,
    watch: o.Watch = False,
    json: o.Json = False, force: o.Force = False, format: o.Format = None, chat: o.Chat = None,
    seed: o.Seed = None, ticks: o.Ticks = None, arm: o.Arm = None, settings: o.Settings = None,
    model: o.Model = None, base_url: o.BaseUrl = None, upstream: o.Upstream = None, trust: o.Trust = False,
    names: o.Names = None,
) -> None:  # fmt: skip
    log = read_transcript(file, format, chat=chat, names=names, measured=False)
    at, shown, hidden = _tick_named(last, log), tuple(deliver or ()), tuple(withhold or ())
    change = Change(tick=at, say=say, to=to, desk=desk.removeprefix("#"), edit=edit, deliver=shown, withhold=hidden)
    if log.records.requests:
        of_rules = {"--seed": seed, "--ticks": ticks, "--arm": arm, "--set": settings or None}
        _refuse(of_rules | {"--desk": None if desk == "general" else desk}, "a recorded program has rules of its own")
        change = replace(change, options=Options(model=model))
        _fork_program(log, file, change, command or [], upstream or base_url, save, force, trust, watch, json)
    else:
        of_programs = {"--upstream": upstream, f"`{command_line(command or [])}`": command or None}
        _refuse(of_programs, f"{file} is not a recording of a program")
        change = replace(change, options=o.room_options(seed, ticks, arm, settings, model, base_url))
        _fork_room(log, file, change, save, force, trust, watch, json)


def _fork_room(
    log: Log, file: str, change: Change, save: Path | None, force: bool, trust: bool, watch: bool, json: bool
) -> None:
    from jamroom.rooms.experiments.fork import Fork  # each kind of fork imports only what it needs
    from jamroom.rooms.seats.seating import files_named, seats_for
    from jamroom.tui.cli.headless import run_headless

    plan = Fork(parent=log, parent_name=file, **asdict(change))
    spec, header = plan.spec(), plan.parent.header
    refuse_to_overwrite(save, force, [plan.parent_name, *files_named(spec, header.folder)])
    if watch:
        _take_terminal(plan.parent_name, plan.tick)
    allowed = get_consent([replace(header, room=spec)], plan.options, trust)
    room = plan.open(seats_for(spec, header.folder), patient=watch)
    if json and (left_out := plan.left_out()):
        complain(left_out)
    if watch:
        from jamroom.tui.session.launching import watched

        show_room(watched(room, path=save, force=force), None, None, allowed=allowed)
    else:
        run_headless(room, save, force, json)


def _fork_program(
    log: Log, file: str, change: Change, command: list[str], upstream: str | None,
    save: Path | None, force: bool, trust: bool, watch: bool, json: bool,
) -> None:  # fmt: skip
    from jamroom.rooms.recording.recording import fork_plan
    from jamroom.tui.cli.headless_recording import record_headless
    from jamroom.tui.cli.record import watch_program

    plan = dataclasses.replace(fork_plan(log, file, change, command), upstream=upstream, save=save, force=force)
    refuse_to_overwrite(save, force, [file, *filter(os.path.isfile, (Path(plan.folder, w) for w in plan.command))])
    if watch:
        _take_terminal(file, change.tick)
    if not (command or trust):
        ask_to_allow([plan.action], "fork")
    if watch:
        watch_program(plan, paused=False, until=None)
    else:
        record_headless(dataclasses.replace(plan, output="stderr") if json else plan, json)


def _take_terminal(file: str, tick: int) -> None:
    take_terminal(f"fork {command_line([file])} --at {tick} --save NEW", file == STANDARD_INPUT)


def _tick_named(given: str, log: Log) -> int:
    try:
        return log.ticks if given.lower() == "end" else int(given)
    except ValueError:
        raise BadInput(f"--at {given}: give a tick's number, or `end` for the last.") from None


def _refuse(given: Mapping[str, object], why: str) -> None:
    for name, value in given.items():
        if value is not None:
            raise BadInput(f"{name} does not apply: {why}.")

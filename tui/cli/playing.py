"""The commands that play a room, on the screen or off it."""

import math
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from jamroom.engine.core.errors import BadInput
from jamroom.rooms.io.files import STANDARD_INPUT
from jamroom.rooms.io.outputs import refuse_to_overwrite
from jamroom.rooms.io.shell import command_line
from jamroom.tui.cli import options as o
from jamroom.tui.cli.reading import read_transcript
from jamroom.tui.cli.showing import run_app, show_room, show_runs
from jamroom.tui.cli.terminal import complain, get_consent, need_terminal, take_keys_from_terminal

if TYPE_CHECKING:
    from jamroom.engine.log.log import Log


def lobby() -> None:
    need_terminal("run ROOM")
    raise typer.Exit(run_app())


def watch(
    room: o.Room,
    paused: Annotated[bool, Option("--paused", help="Start paused.")] = False,
    bpm: o.Bpm = None, viewer: o.Viewer = None, until: o.Until = None,
    seed: o.Seed = None, ticks: o.Ticks = None, arm: o.Arm = None, settings: o.Settings = None,
    model: o.Model = None, base_url: o.BaseUrl = None, trust: o.Trust = False,
    save: o.Save = None, force: o.Force = False, cases: o.Cases = None, case: o.Case = None,
) -> None:  # fmt: skip
    """Play a room live."""
    from jamroom.engine.core.roster import Roster
    from jamroom.rooms.roomfile.loader import inputs_of
    from jamroom.tui.session.launching import RoomRequest, open_room, watched

    room_request = RoomRequest.read(room, o.room_options(seed, ticks, arm, settings, model, base_url, cases, case))
    header, tempo = room_request.header(), _tempo(bpm)
    viewer = viewer and Roster.opening(header.room).participant(viewer)
    need_terminal(f"run {command_line([room])}")
    refuse_to_overwrite(save, force, inputs_of(room, header))
    allowed = get_consent(header.room, room_request.options, trust, header.folder)
    show_room(watched(open_room(header), not paused, tempo, save, force), viewer, until, room_request, allowed)


def replay(
    file: o.File,
    at: Annotated[int | None, Option(metavar="TICK", help="Open at this tick.")] = None,
    viewer: o.Viewer = None,
    follow: Annotated[bool, Option("--follow", help="Keep reading as the file grows.")] = False,
    pace: Annotated[bool, Option("--pace", help="Play at the pace of the log's own timestamps.")] = False,
    until: o.Until = None, bpm: o.Bpm = None, format: o.Format = None, chat: o.Chat = None,
    names: o.Names = None,
) -> None:  # fmt: skip
    """Open a transcript, ours or another framework's. Of several runs, choose one."""
    from jamroom.rooms.transcript.containers import SeveralTranscripts
    from jamroom.rooms.transcript.reader import TranscriptReader
    from jamroom.tui.session.playback import Playback

    piped, tempo = file == STANDARD_INPUT, _tempo(bpm)
    if piped or follow:  # these may wait; any other file is judged first, since its fault is the more useful news
        need_terminal(f"show {command_line([file])}", piped)
    may_choose = at is None and os.path.exists(file) and not (piped or follow or viewer or until or pace or names)
    if names and follow:
        raise BadInput("--name needs the whole file, so it does not go with --follow. Give it to `record`.")
    try:
        reader = TranscriptReader(
            file, format, follow, None if names else _say_waiting, chat=chat, names=o.parse_names(names)
        )
    except SeveralTranscripts:
        if not may_choose or chat:
            raise
        show_runs(file, format)
    if names and not reader.log.records.requests:
        raise BadInput("--name needs a recording or a trace, which holds each request.", file=reader.name)
    if may_choose and reader.has_chats_to_choose:
        show_runs(file, format)
    # Only as much is read as it takes to know the tick and the viewer.
    to_the_end = follow and at is None
    while (progress := reader.read_on()) and (
        (to_the_end and progress.doing == "indexing")
        or (at or 0) > reader.log.ticks
        or (viewer and not _is_known(viewer, reader.log))
    ):
        pass
    playback = Playback(reader, playing=to_the_end or until is not None, bpm=tempo)
    playback.seek(reader.log.checked_tick(at) if at is not None or follow else 0)
    playback.rushing = until is not None and bpm is None
    playback.progress = progress
    if pace:
        if not reader.log.records.time:
            raise BadInput("it has no timestamps, so no pace of its own. Use --bpm.", file=reader.name)
        playback.own_pace = playback.playing = True
    viewer = viewer and reader.log.viewer(viewer)
    need_terminal(f"show {command_line([file])}", piped)
    if piped:
        take_keys_from_terminal()
    show_room(playback, viewer, until)


def _say_waiting(name: str) -> None:
    complain(f"waiting for {name}. Ctrl-C gives up.")


def _is_known(name: str, log: "Log") -> bool:
    try:
        return bool(log.head.roster.participant(name))
    except BadInput:
        return False


def run(
    room: o.Room, save: o.Save = None, json: o.Json = False, force: o.Force = False,
    seed: o.Seed = None, ticks: o.Ticks = None, arm: o.Arm = None, settings: o.Settings = None,
    model: o.Model = None, base_url: o.BaseUrl = None, trust: o.Trust = False,
    cases: o.Cases = None, case: o.Case = None,
) -> None:  # fmt: skip
    """Run a room with no screen, and print the chat and a summary."""
    from jamroom.rooms.roomfile.loader import inputs_of, read_room
    from jamroom.rooms.run.room import Room
    from jamroom.rooms.seats.seating import seats_for
    from jamroom.tui.cli.headless import run_headless

    options = o.room_options(seed, ticks, arm, settings, model, base_url, cases, case)
    header = read_room(room).header(options)
    refuse_to_overwrite(save, force, inputs_of(room, header))
    get_consent(header.room, options, trust, header.folder)
    run_headless(Room.open(header, seats_for(header.room, header.folder)), save, force, json)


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
    watch: Annotated[bool, Option("--watch", help="Open the fork on the screen.")] = False,
    json: o.Json = False, force: o.Force = False, format: o.Format = None, chat: o.Chat = None,
    seed: o.Seed = None, ticks: o.Ticks = None, arm: o.Arm = None, settings: o.Settings = None,
    model: o.Model = None, base_url: o.BaseUrl = None, upstream: o.Upstream = None, trust: o.Trust = False,
    names: o.Names = None,
) -> None:  # fmt: skip
    """Keep a transcript up to a tick, change something, and run on."""
    from jamroom.rooms.experiments.fork import Fork
    from jamroom.rooms.seats.seating import files_named, seats_for

    log = read_transcript(file, format, chat=chat, names=names)
    shown, hidden = tuple(deliver or ()), tuple(withhold or ())
    at = _tick_named(last, log)
    if log.records.requests:
        from jamroom.rooms.roomfile.change import Change
        from jamroom.rooms.roomfile.loader import Options
        from jamroom.tui.cli.recording import fork_recording

        of_rules = {"--seed": seed, "--ticks": ticks, "--arm": arm, "--set": settings or None}
        _refuse(of_rules | {"--desk": None if desk == "general" else desk}, "a recorded program has rules of its own")
        change = Change(
            tick=at, say=say, to=to, edit=edit, deliver=shown, withhold=hidden, options=Options(model=model)
        )
        fork_recording(log, file, change, command or [], upstream or base_url, save, force, trust, watch, json)
        return
    of_programs = {"--upstream": upstream, f"`{command_line(command or [])}`": command or None}
    _refuse(of_programs, f"{file} is not a recording of a program")
    options = o.room_options(seed, ticks, arm, settings, model, base_url)
    plan = Fork(
        parent=log, parent_name=file, tick=at, say=say, to=to, desk=desk.removeprefix("#"), edit=edit,
        deliver=shown, withhold=hidden, options=options,
    )  # fmt: skip
    spec = plan.spec()
    refuse_to_overwrite(save, force, [file, *files_named(spec, log.header.folder)])
    if watch:
        need_terminal(f"fork {command_line([file])} --at {at} --save NEW", file == STANDARD_INPUT)
        if file == STANDARD_INPUT:
            take_keys_from_terminal()
    allowed = get_consent(spec, options, trust, log.header.folder)
    room = plan.open(seats_for(spec, log.header.folder), patient=watch)
    if json and (left_out := plan.left_out()):
        complain(left_out)
    if watch:
        from jamroom.tui.session.launching import watched

        show_room(watched(room, path=save, force=force), None, None, allowed=allowed)
    else:
        from jamroom.tui.cli.headless import run_headless

        run_headless(room, save, force, json)


def _tick_named(given: str, log: "Log") -> int:
    try:
        return log.ticks if given.lower() == "end" else int(given)
    except ValueError:
        raise BadInput(f"--at {given}: give a tick's number, or `end` for the last.") from None


def _refuse(given: Mapping[str, object], why: str) -> None:
    for name, value in given.items():
        if value is not None:
            raise BadInput(f"{name} does not apply: {why}.")


def _tempo(bpm: float | None) -> float:
    from jamroom.tui.session.playback import DEFAULT_BPM

    if bpm is not None and not bpm >= 0:
        raise BadInput(f"--bpm {bpm:g}: a tempo is a number above 0, or 0 for as fast as it goes.")
    return DEFAULT_BPM if bpm is None else bpm or math.inf

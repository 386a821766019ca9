"""`watch` and `replay`, which open a room on the screen."""

import math
import os
from typing import Annotated

from typer import Option

from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.roster import Roster
from jamroom.engine.log.log import Log
from jamroom.rooms.io.escaping import command_line
from jamroom.rooms.io.files import STANDARD_INPUT
from jamroom.rooms.io.outputs import refuse_to_overwrite
from jamroom.rooms.roomfile.loader import inputs_of
from jamroom.tui.cli import options as o
from jamroom.tui.cli.screen import show_room, show_runs
from jamroom.tui.cli.terminal import complain, get_consent, need_terminal, take_terminal
from jamroom.tui.session.launching import RoomRequest, open_room, watched
from jamroom.tui.session.playback import DEFAULT_BPM, Playback


def watch(
    room: o.Room,
    paused: Annotated[bool, Option("--paused", help="Start paused.")] = False,
    bpm: o.Bpm = None, viewer: o.Viewer = None, until: o.Until = None,
    seed: o.Seed = None, ticks: o.Ticks = None, arm: o.Arm = None, settings: o.Settings = None,
    model: o.Model = None, base_url: o.BaseUrl = None, trust: o.Trust = False,
    save: o.Save = None, force: o.Force = False, cases: o.Cases = None, case: o.Case = None,
) -> None:  # fmt: skip
    room_request = RoomRequest.read(room, o.room_options(seed, ticks, arm, settings, model, base_url, cases, case))
    header, tempo = room_request.header(), _tempo(bpm)
    viewer = viewer and Roster.opening(header.room).participant(viewer)
    need_terminal(f"run {command_line([room])}")
    refuse_to_overwrite(save, force, inputs_of(room, header))
    allowed = get_consent([header], room_request.options, trust)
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
    from jamroom.rooms.transcript.containers import SeveralTranscripts  # `watch` starts sooner without these
    from jamroom.rooms.transcript.reader import TranscriptReader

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

    if may_choose and reader.has_chats_to_choose:
        show_runs(file, format)
    # Only as much is read as it takes to know the tick and the viewer.
    to_the_end = follow and at is None
    while (progress := reader.read_more()) and (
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
    take_terminal(f"show {command_line([file])}", piped)
    show_room(playback, viewer, until)


def _say_waiting(name: str) -> None:
    complain(f"waiting for {name}. Ctrl-C gives up.")


def _is_known(name: str, log: Log) -> bool:
    try:
        return bool(log.head.roster.participant(name))
    except BadInput:
        return False


def _tempo(bpm: float | None) -> float:
    if bpm is not None and not bpm >= 0:
        raise BadInput(f"--bpm {bpm:g}: a tempo is a number above 0, or 0 for as fast as it goes.")
    return DEFAULT_BPM if bpm is None else bpm or math.inf

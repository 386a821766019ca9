"""The commands that run a program behind the proxy."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from jamroom.rooms.io.files import STANDARD_INPUT
from jamroom.rooms.io.outputs import refuse_to_overwrite
from jamroom.rooms.io.shell import command_line
from jamroom.tui.cli import options as o
from jamroom.tui.cli.showing import show_room
from jamroom.tui.cli.terminal import ask_to_allow, need_terminal, take_keys_from_terminal

if TYPE_CHECKING:
    from jamroom.engine.log.log import Log
    from jamroom.rooms.recording.recording import RecordingPlan
    from jamroom.rooms.roomfile.change import Change


def record(
    command: Annotated[
        list[str] | None,
        Argument(metavar="[-- COMMAND...]", help="Your program. With none, prints the variables to set, and waits."),
    ] = None,
    save: o.Save = None, upstream: o.Upstream = None,
    watch: Annotated[bool, Option("--watch", help="Show the room on the screen as it happens.")] = False,
    paused: Annotated[bool, Option("--paused", help="Watch, and hold each call until you step.")] = False,
    until: o.Until = None,
    names: o.Names = None,
    force: o.Force = False,
) -> None:  # fmt: skip
    """Run your own program, and record its model calls as a room."""
    from jamroom.rooms.recording.recording import RecordingPlan

    named = o.parse_names(names)
    plan = RecordingPlan(command=command or [], upstream=upstream, names=named, save=save, force=force)
    refuse_to_overwrite(save, force, filter(os.path.isfile, plan.command))
    if watch or paused or until:
        need_terminal("record -- COMMAND")
        _watch(plan, paused, until)
    else:
        from jamroom.tui.cli.attending import attend

        attend(plan)


def fork_recording(
    log: "Log", file: str, change: "Change", command: list[str], upstream: str | None,
    save: Path | None, force: bool, trust: bool, watch: bool, json: bool,
) -> None:  # fmt: skip
    from jamroom.rooms.recording.recording import fork_plan
    from jamroom.tui.cli.attending import attend

    plan = replace(fork_plan(log, file, change, command), upstream=upstream, save=save, force=force)
    refuse_to_overwrite(
        save, force, [file, *filter(os.path.isfile, (Path(plan.folder, word) for word in plan.command))]
    )
    if watch:
        need_terminal(f"fork {command_line([file])} --at {change.tick} --save NEW", file == STANDARD_INPUT)
        if file == STANDARD_INPUT:
            take_keys_from_terminal()
    if not (command or trust):
        ask_to_allow([plan.action], "fork")
    if watch:
        _watch(plan, paused=False, until=None)
    else:
        attend(replace(plan, output="stderr") if json else plan, json)


def _watch(plan: "RecordingPlan", paused: bool, until: str | None) -> None:
    from jamroom.tui.session.breakpoint import Breakpoint
    from jamroom.tui.session.launching import watched_program

    if until:
        Breakpoint(until)  # a bad one is refused before the program starts
    show_room(watched_program(plan, playing=not paused), None, until, allowed=[plan.action])

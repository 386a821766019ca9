"""`record`: running a program behind the proxy."""

import os
from typing import Annotated

from typer import Argument, Option

from jamroom.rooms.io.outputs import refuse_to_overwrite
from jamroom.rooms.recording.recording import RecordingPlan
from jamroom.tui.cli import options as o
from jamroom.tui.cli.headless_recording import record_headless
from jamroom.tui.cli.screen import show_room
from jamroom.tui.cli.terminal import need_terminal


def record(
    command: Annotated[
        list[str] | None,
        Argument(metavar="[-- COMMAND...]", help="Your program. With none, prints the variables to set, and waits."),
    ] = None,
    save: o.Save = None, upstream: o.Upstream = None,
    watch: o.Watch = False,
    paused: Annotated[bool, Option("--paused", help="Watch, and hold each call until you step.")] = False,
    until: o.Until = None,
    names: o.Names = None,
    force: o.Force = False,
) -> None:  # fmt: skip
    named = o.parse_names(names)
    plan = RecordingPlan(command=command or [], upstream=upstream, names=named, save=save, force=force)
    refuse_to_overwrite(save, force, filter(os.path.isfile, plan.command))
    if watch or paused or until:
        need_terminal("record -- COMMAND")
        watch_program(plan, paused, until)
    else:
        record_headless(plan)


def watch_program(plan: RecordingPlan, paused: bool, until: str | None) -> None:
    from jamroom.tui.session.breakpoint import Breakpoint
    from jamroom.tui.session.launching import watched_program

    if until:
        Breakpoint(until)  # a bad one is refused before the program starts
    show_room(watched_program(plan, playing=not paused), None, until, allowed=[plan.action])

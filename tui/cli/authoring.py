"""The commands for writing rooms."""

from itertools import groupby
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from jamroom.tui.cli import options as o
from jamroom.tui.cli.terminal import emit_json


def rooms(json: o.Json = False) -> None:
    """List the built-in rooms."""
    from jamroom.rooms.roomfile.catalogue import listings
    from jamroom.tui.reports.printing import emit, width
    from jamroom.tui.text.colours import BOLD, PRINTED
    from jamroom.tui.text.prose import hanging
    from jamroom.tui.text.safe import line

    listed = listings()
    if json:
        emit_json(listed)
        return
    name_width = max(len(room.name) for room in listed) + 2
    for protocol, group in groupby(listed, lambda room: room.protocol):
        emit([line((protocol, PRINTED.dim))])
        for room in group:
            emit(hanging(line("  ", (room.name.ljust(name_width), BOLD)), line(room.about), width()))


def new(
    file: Annotated[Path, Argument(metavar="FILE", help="The room file to write.", readable=False)],
    source: Annotated[str | None, Option("--from", metavar="ROOM", help="Copy this room.")] = None,
    force: o.Force = False,
    json: o.Json = False,
) -> None:
    """Write a commented room file to start from."""
    from jamroom.rooms.io.outputs import refuse_to_overwrite, replacing
    from jamroom.rooms.io.shell import command_line
    from jamroom.rooms.roomfile.catalogue import STARTER
    from jamroom.rooms.roomfile.loader import Options, read_room
    from jamroom.tui.reports.printing import emit
    from jamroom.tui.text.safe import line

    original = read_room(source or STARTER)
    original.define(Options())
    refuse_to_overwrite(file, force, [original.path] if original.path else [])
    with replacing(file, force) as target:
        target.write(original.text.encode())
    if json:
        emit_json({"file": str(file), "from": source})
    else:
        emit([line(f"Wrote {file}. Edit it, then play it: {command_line(['jamroom', 'watch', file])}")])


def check(
    room: o.Room, json: o.Json = False,
    seed: o.Seed = None, ticks: o.Ticks = None, arm: o.Arm = None, settings: o.Settings = None,
) -> None:  # fmt: skip
    """Validate a room file without running it."""
    from jamroom.engine.text.wording import counted
    from jamroom.rooms.roomfile.cautions import warnings_for
    from jamroom.rooms.roomfile.loader import read_room
    from jamroom.rooms.seats.seating import missing_files, needs_consent
    from jamroom.tui.reports.printing import emit
    from jamroom.tui.text.colours import PRINTED
    from jamroom.tui.text.safe import line

    header = read_room(room).header(o.room_options(seed, ticks, arm, settings))
    spec = header.room
    warnings = warnings_for(spec) + missing_files(spec, header.folder)
    actions = needs_consent(spec, folder=header.folder)
    if json:
        emit_json({"ok": True, "room": spec.name, "protocol": spec.kind, "warnings": warnings,
                   "would": actions, "definition": spec})  # fmt: skip
        return
    sizes = {"agent": len(spec.agents), "desk": len(spec.desks), "cue": len(spec.cues)}
    counts = ", ".join(counted(number, noun) for noun, number in sizes.items() if number)
    emit([line(("ok", PRINTED.good), f"  {room} is a {spec.kind} room with {counts}.")])
    emit(line(("note", PRINTED.warn), f"  {warning}") for warning in warnings)
    emit(line(("live", PRINTED.warn), f"  It would {action}.") for action in actions)

"""The commands for writing rooms."""

import re
from itertools import groupby
from json import dumps
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from jamroom.engine.core.prompts import SYSTEM, TURN
from jamroom.engine.text.wording import counted
from jamroom.rooms.io.escaping import command_line
from jamroom.rooms.io.outputs import refuse_to_overwrite, replacing
from jamroom.rooms.roomfile.catalogue import STARTER, listings
from jamroom.rooms.roomfile.cautions import warnings_for
from jamroom.rooms.roomfile.loader import Options, read_room
from jamroom.rooms.seats.references import BUILTIN, locate_function
from jamroom.rooms.seats.seating import needs_consent
from jamroom.tui.cli import options as o
from jamroom.tui.cli.terminal import emit_json
from jamroom.tui.reports.printing import emit, width
from jamroom.tui.text.colours import BOLD, PRINTED
from jamroom.tui.text.prose import hanging
from jamroom.tui.text.safe import line


def rooms(json: o.Json = False) -> None:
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
    source: Annotated[str | None, Option("--from", metavar="ROOM", help="Copy this room, with its rules.")] = None,
    prompts: Annotated[bool, Option("--prompts", help="Write out the prompts too, for you to reword.")] = False,
    force: o.Force = False,
    json: o.Json = False,
) -> None:
    original = read_room(source or STARTER)
    spec, text = original.define(Options()), original.text
    refuse_to_overwrite(file, force, [original.path] if original.path else [])
    if prompts and "prompts" not in original.tables:
        text += _default_prompts()
    copies: dict[Path, Path] = {}  # each file that the copy needs beside it, with its source
    folder = original.path.parent if original.path else Path()
    if spec.cases:  # the copy gets cases of its own to edit, under its own name
        own_cases = file.with_suffix(Path(spec.cases).suffix)
        copies[own_cases] = folder / spec.cases
        setting = f"cases = {dumps(own_cases.name, ensure_ascii=False)}"
        text = re.sub(r"""(?m)^cases *= *("[^"]*"|'[^']*')""", lambda _: setting, text, count=1)
    for reference in filter(None, [spec.score, *(seat.python for seat in spec.live_seats().values())]):
        name, rules = reference.rpartition(":")[0], locate_function(reference, str(folder))[0]
        if name.startswith(BUILTIN):
            own_name = re.sub(r"[^\w.-]", "_", file.stem) + ".py"
            copies[file.with_name(own_name)], text = rules, text.replace(name, own_name)
        elif Path(name).name == name and rules.is_file():
            copies[file.with_name(name)] = rules
    copies = {copy: first for copy, first in copies.items() if copy.resolve() != first.resolve()}
    for copy in copies:
        refuse_to_overwrite(copy, force, [file])
    for path, data in [*((copy, first.read_bytes()) for copy, first in copies.items()), (file, text.encode())]:
        with replacing(path, force) as target:
            target.write(data)
    if json:
        emit_json({"file": str(file), "from": source})
    else:
        beside = f", with {' and '.join(copy.name for copy in copies)} beside it" if copies else ""
        emit([line(f"Wrote {file}{beside}. Edit it, then play it: {command_line(['jamroom', 'watch', file])}")])


def _default_prompts() -> str:
    return f"""
# What a model or a command is sent, as Jinja templates. An agent can have its own, under [agents.prompts].
#   agent.id, agent.name, agent.role, agent.brief    the agent, as this file describes it
#   turn.briefing    jamroom's own wording of who the agent is, whom it is with and what it alone knows
#   turn.rules       what the room asks of this reply
#   lines            the agent's view, one line of text for each message; turn.view has the messages themselves
#   task             the room's task; each column of a case is a variable too
[prompts]
system = '''
{SYSTEM}'''
turn = '''
{TURN}'''
"""


def check(
    room: o.Room, json: o.Json = False,
    seed: o.Seed = None, ticks: o.Ticks = None, arm: o.Arm = None, settings: o.Settings = None,
    cases: o.Cases = None, case: o.Case = None,
) -> None:  # fmt: skip
    file, options = read_room(room), o.room_options(seed, ticks, arm, settings, cases=cases, case=case)
    header, rows = file.header(options), file.check_cases(options)
    spec = header.room
    warnings = warnings_for(spec)
    actions = needs_consent(spec, folder=header.folder)
    if json:
        emit_json({"ok": True, "room": spec.name, "protocol": spec.kind, "warnings": warnings,
                   "would": actions, "cases": rows, "definition": spec})  # fmt: skip
        return
    sizes = {"agent": len(spec.agents), "desk": len(spec.desks), "cue": len(spec.cues), "case": rows}
    counts = ", ".join(counted(number, noun) for noun, number in sizes.items() if number)
    emit([line(("ok", PRINTED.good), f"  {room} is a {spec.kind} room with {counts}.")])
    emit(line(("note", PRINTED.warn), f"  {warning}") for warning in warnings)
    emit(line(("live", PRINTED.warn), f"  It would {action}.") for action in actions)

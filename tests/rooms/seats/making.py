"""Rooms with live seats, from keyword arguments."""

import json
import sys
import time
from pathlib import Path

import pytest

from jamroom.engine.core.events import Exchange, Passed
from jamroom.rooms.roomfile.loader import Options, RoomFile
from jamroom.rooms.run.room import Room
from jamroom.rooms.seats.seating import seats_for


def seated(*agents, folder=Path(), patient=False, **tables):
    header = RoomFile("test", {"task": "@bo well?", "agents": list(agents), **tables}, "", folder / "room.toml").header(
        Options()
    )
    return Room.open(header, seats_for(header.room, header.folder), patient)


def in_turn(*agents, ticks=10, policy=None, **tables):
    return seated(*agents, policy={"speaker": "round_robin", "max_ticks": ticks, **(policy or {})}, **tables)


def room_file(folder, *agents, top='task = "@bo well?"'):
    tables = ["[[agents]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in a.items()) for a in agents]
    path = folder / "room.toml"
    path.write_text("\n".join([top, *tables]))
    return path


def python(code):
    return [sys.executable, "-S", "-c", code]


def calls(log):
    return [event for event in log.events if type(event) is Exchange]


def passes(log):
    return [event.detail for event in log.events if type(event) is Passed]


def said(log):
    return [message.text for message in log.messages[1:]]


def eventually(condition):
    deadline = time.monotonic() + 30
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux can keep hold of a process that detaches")

# Starts a child, and a grandchild that leaves the process group; writes the ids of all three.
FAMILY = """sleep 60 & child=$!
setsid sleep 60 & echo $$ $child $! > ids.part; mv ids.part ids
"""


def family_in(folder):
    eventually((folder / "ids").exists)
    return [int(word) for word in (folder / "ids").read_text().split()]


def alive(ids):
    return [id for id in ids if Path(f"/proc/{id}").exists()]

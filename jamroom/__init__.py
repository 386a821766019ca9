"""jamroom: a simulator and debugger for group chats of agents. Only the names here are public."""

from engine.errors import BadInput
from engine.events import Message
from engine.findings.finding import Finding
from engine.harmony import CognitiveHarmony
from engine.jam.mixing import ConsensusMix
from engine.jam.session import WorkSession
from engine.jam.voices import Collaborator, CollabRule, Role, Trit
from engine.log import Log
from engine.metronome import Phase, TaskProgression, WorkSync
from engine.riff.session import Quality, ResponseMode, RiffSession
from engine.summary import Summary
from engine.turn import Turn
from rooms.api import load
from rooms.bench.experiment import bench
from rooms.room import Room
from rooms.transcript.reader import open_transcript

__all__ = [
    "BadInput",
    "CognitiveHarmony",
    "CollabRule",
    "Collaborator",
    "ConsensusMix",
    "Finding",
    "Log",
    "Message",
    "Phase",
    "Quality",
    "ResponseMode",
    "RiffSession",
    "Role",
    "Room",
    "Summary",
    "TaskProgression",
    "Trit",
    "Turn",
    "WorkSession",
    "WorkSync",
    "bench",
    "load",
    "open_transcript",
]

if __name__ == "__main__":
    from tui.cli import main

    main()

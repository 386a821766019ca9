"""The names that `import jamroom` gives."""

from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.events import Message
from jamroom.engine.core.metronome import Phase, TaskProgression, WorkSync
from jamroom.engine.core.turn import Turn
from jamroom.engine.findings.finding import Detector, Finding
from jamroom.engine.gauges.totals import CognitiveHarmony
from jamroom.engine.log.log import Log
from jamroom.engine.log.trace_result import Trace
from jamroom.engine.protocols.jam.voices import Collaborator, CollabRule, ConsensusMix, Role, Trit, WorkSession
from jamroom.engine.protocols.riff.session import Quality, ResponseMode, RiffSession
from jamroom.engine.scoring.summary import Summary
from jamroom.rooms.api import bench, load, trace, why
from jamroom.rooms.importers.importer import Importer
from jamroom.rooms.importers.records import Record
from jamroom.rooms.run.room import Room
from jamroom.rooms.seats.rule import End
from jamroom.rooms.transcript.reader import open_transcript

__all__ = [
    "BadInput",
    "CognitiveHarmony",
    "CollabRule",
    "Collaborator",
    "ConsensusMix",
    "Detector",
    "End",
    "Finding",
    "Importer",
    "Log",
    "Message",
    "Phase",
    "Quality",
    "Record",
    "ResponseMode",
    "RiffSession",
    "Role",
    "Room",
    "Summary",
    "TaskProgression",
    "Trace",
    "Trit",
    "Turn",
    "WorkSession",
    "WorkSync",
    "bench",
    "load",
    "open_transcript",
    "trace",
    "why",
]

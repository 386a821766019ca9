"""What a fork of a recording runs, and what the user is asked to allow."""

import os
from collections.abc import Sequence

from jamroom.engine.core.errors import BadInput
from jamroom.engine.log.log import Log
from jamroom.rooms.recording.recording import RecordingPlan
from jamroom.rooms.recording.rerun import Changes, Rerun
from jamroom.rooms.seats.seating import shown_word
from jamroom.rooms.seats.secrets import MASK


def fork_plan(parent: Log, name: str, changes: Changes, command: Sequence[str] = ()) -> RecordingPlan:
    """A `command` is run here. Without one, the recorded command is run where it was."""
    if parent.header.program is None:
        raise BadInput("a trace holds no program to run again. To fork yours, first run it under `jamroom record`.")
    rerun = Rerun(parent, name, changes)
    if command:
        return RecordingPlan(command=command, rerun=rerun)
    recorded = parent.header.program.command
    how = f"Give it after --, as in `jamroom fork FILE --at {changes.tick} -- python app.py`."
    if not recorded:
        raise BadInput(f"the program was started by hand, so its command is not recorded. {how}")
    if any(MASK in word for word in recorded):
        raise BadInput(f"the command held a key, which is not recorded. {how}")
    return RecordingPlan(command=recorded, folder=parent.header.folder or os.getcwd(), rerun=rerun)


def action_of(plan: RecordingPlan) -> str:
    return f"run {' '.join(map(shown_word, plan.command))} in {shown_word(plan.folder)}, with its tools"

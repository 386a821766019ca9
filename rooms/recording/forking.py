"""A fork of a recording: what it runs, and the hook that changes its later calls."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from jamroom.engine.causes.changes import MessageChange, texts_sent
from jamroom.engine.core.errors import BadInput
from jamroom.engine.llm.content import objects_in
from jamroom.engine.llm.editing import as_forked, places_of
from jamroom.engine.llm.request import Request
from jamroom.engine.log.header import ForkOrigin
from jamroom.engine.log.log import Log
from jamroom.engine.provenance.comparing import OPERATOR_PREFIX
from jamroom.engine.provenance.transcriber import SELECTOR, signature_of
from jamroom.rooms.io.secrets import MASK
from jamroom.rooms.recording.flow import Flow, Hook

if TYPE_CHECKING:
    from jamroom.rooms.roomfile.change import Change


class ProgramFork:
    """A change to a recording, checked against it.

    With `ahead` it may deliver or withhold a message from after its tick, once the new run has come as far.
    """

    def __init__(self, parent: Log, name: str, change: "Change", ahead: bool = False) -> None:
        if parent.header.program is None:
            raise BadInput("a trace holds no program to run again. To fork yours, first run it under `jamroom record`.")
        self.parent, self.change = parent, change
        self.origins = (*parent.header.forks, ForkOrigin(name, parent.checked_tick(change.tick)))
        self.to = change.to and parent.viewer(change.to)
        change.check_messages(parent, parent.ticks if ahead else change.tick)
        if any(text is not None and not text.strip() for text in (change.say, change.edit)):
            raise BadInput("--say and --edit need some words.")
        if change.edit is not None and not change.tick:
            raise BadInput("--edit replaces the reply at a tick, and tick 0 has none.")


def command_and_folder(recorded: Log, given: Sequence[str], example: str) -> tuple[Sequence[str], str]:
    """A command that is given runs here. Otherwise the recorded one runs where it did."""
    if given:
        return given, os.getcwd()
    how, program = f"Give it after --, as in `jamroom {example} -- python app.py`.", recorded.header.program
    if not (program and program.command):
        raise BadInput(f"the program was started by hand, so its command is not recorded. {how}")
    if any(MASK in word for word in program.command):
        raise BadInput(f"the command held a key, which is not recorded. {how}")
    return program.command, recorded.header.folder or os.getcwd()


class EditingHook(Hook):
    """Makes a fork's change in each call that is not replayed. `agents` has their names by their prompts."""

    def __init__(self, fork: ProgramFork, agents: Mapping[str, str]) -> None:
        self.told = 0  # how many calls held the operator's line
        self._change, self._to, self._agents = fork.change, fork.to, agents
        self._ticks = 0  # that have passed, which is one for each call
        self._places: dict[int, set[tuple[str, ...]]] = {}  # where the line has been added, and after which texts
        log = fork.parent
        self._delivered = [MessageChange.of("deliver", log.messages[seq], []) for seq in fork.change.deliver]
        self._withheld = [(log.messages[seq].tick, texts_sent(log, seq)) for seq in fork.change.withhold]

    async def request(self, flow: Flow) -> None:
        if flow.outcome is not None:
            return
        if model := self._change.options.model:
            flow.edit(replace(flow.request, body=flow.request.body | {"model": model}))
        if self._to not in (None, self._agent_of(flow)):
            return
        self._change_messages(flow)
        if self._change.say:
            self.told += 1
            line = OPERATOR_PREFIX + self._change.say
            if not any(item.text == line for item in flow.request.items):  # the server's history may have it already
                flow.add_line(line, self._place_of_line(flow.request))

    def _place_of_line(self, request: Request) -> int:
        """Where it was first added to this history. Were it always the newest message, a tool loop might not end."""
        entries = request.api.entries(request.body)

        def texts_before(at: int) -> tuple[str, ...]:
            items = (item for entry in objects_in(entries[max(0, at - 2) : at]) for item in request.api.items(entry))
            return tuple(item.text for item in items if item.role != "system")

        for at in sorted(self._places):
            if at <= len(entries) and texts_before(at) in self._places[at]:
                return at
        if texts := texts_before(len(entries)):
            self._places.setdefault(len(entries), set()).add(texts)
        return len(entries)

    def response(self, flow: Flow) -> None:
        self._ticks += 1

    def _change_messages(self, flow: Flow) -> None:
        """A message is found by its text, since the program builds each request anew."""
        items, now = flow.request.items, max(self._ticks, self._change.tick)
        due = (each for each in self._delivered if each.tick <= now)
        lines = [
            each.quoted
            for each in due
            if not any(places_of(each.text, items)) and not any(places_of(each.quoted, items))
        ]
        held = (own for tick, own in self._withheld if tick <= now and any(any(places_of(each, items)) for each in own))
        texts = sorted(set().union(*held))
        if lines or texts:
            flow.edit(as_forked(flow.request, tuple(texts), tuple(lines)))

    def _agent_of(self, flow: Flow) -> str:
        """A call that reads like a selector's is not given to an agent until it ends, so go by its prompt."""
        seat = flow.call.seat
        return self._agents.get(signature_of(flow.call.request).prompt, seat) if seat == SELECTOR else seat

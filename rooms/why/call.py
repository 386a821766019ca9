"""Trials of one recorded call: its request is changed and sent again. No program runs, and no tool."""

import json
from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from jamroom.engine.causes.changes import MessageChange, changes_to_call
from jamroom.engine.causes.search import ProbeRefused
from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.runs import is_in, numbers_in
from jamroom.engine.llm.api import ModelReply
from jamroom.engine.llm.call import Call
from jamroom.engine.llm.content import Fields, as_json, call_in_words, fields_of
from jamroom.engine.llm.editing import edited, resendable
from jamroom.engine.llm.request import Request
from jamroom.engine.log.log import Log
from jamroom.engine.provenance.transcriber import CallOutcome, CallTranscriber, OpenCall
from jamroom.engine.text.wording import counted, named
from jamroom.rooms.io.secrets import MASK
from jamroom.rooms.why.experiment import Budget, Experiment, Goal, holds
from jamroom.rooms.why.sender import RequestRefused, Sender


class CallExperiment(Experiment):
    jobs = 4

    def __init__(self, log: Log, at: int | None, goal: Goal, upstream: str | None) -> None:
        if not goal:
            raise BadInput('say what a good reply is, with --want "TEXT", --avoid "TEXT" or --check FILE.py:FUNCTION.')
        self._log, self._goal = log, goal
        self._call = call = _chosen_call(log, at, goal)
        self._request, self._edits = call.request, changes_to_call(log, call)
        self._sender = Sender(self._request, upstream)
        self.subject = f"{call.agent}, tick {call.tick:,} · {goal}"
        self.changes = [edit.change for edit in self._edits]
        self.destination = self._sender.destination
        self.can_fork = bool(log.header.program and log.header.program.command)
        self.if_none = _where_else(log, call, was_chosen=at is not None)
        self.notes = self._differences()

    def _differences(self) -> list[str]:
        sent, notes = resendable(edited(self._request)), []
        if not self._goal.check and self._goal.is_met(_recorded_reply(self._call), lambda: self._log):
            notes.append("The recorded reply was already good. To ask about another call, give --at.")
        if sent.media:
            notes.append(f"The request was sent without {counted(sent.media, 'file')} that the recording did not keep.")
        if sent.server_tools:
            notes.append(f"The request was sent without {named(sent.server_tools)}, which the server would have run.")
        if self._call.saved.partial:
            notes.append("Some of what the model read is not on record, so the request was sent without it.")
        if any(MASK in item.text for item in self._request.items):
            notes.append("The request was sent with its secrets masked, as they are in the recording.")
        return notes

    def start_of(self, change: MessageChange) -> int:
        return self._call.tick - 1

    def trial(self, changes: Sequence[int], start: int, number: int, budget: Budget) -> bool:
        edits = [self._edits[each] for each in changes]
        lines = [edit.change.quoted for edit in edits if edit.change.do == "deliver"]
        request = edited(self._request, [cut for edit in edits for cut in edit.cuts], lines)
        request = replace(request, body=resendable(request).body)
        budget.spend()
        try:
            response = self._sender.send(request.body)
        except RequestRefused as refusal:
            raise (ProbeRefused(str(refusal)) if changes else refusal) from None
        reply = request.api.reply(response)
        budget.add_tokens((reply.usage.input or 0) + (reply.usage.output or 0))
        return self._goal.is_met(_said(reply), lambda: self._as_log(request, response))

    def _as_log(self, request: Request, response: Fields) -> Log:
        transcriber, call = CallTranscriber(self._log.header.room.name), OpenCall(request, self._call.agent)
        transcriber.begin(call)
        transcriber.end(call, CallOutcome(response, 200))
        return Log.of(replace(self._log.header, room=transcriber.room), transcriber.events)

    def explain(self, change: MessageChange) -> str:
        assert change.seq is not None
        call, what = self._call, "result" if change.tool else "message"
        if is_in(change.seq, call.lineage.summarised):
            return f"{call.agent} had that {what} earlier, but a summary took its place."
        if is_in(change.seq, call.lineage.dropped):
            return f"{call.agent} had that {what} earlier, but it was dropped from its history."
        if is_in(change.seq, call.held):
            return f"{call.agent} was sent only part of that {what}."
        own = [each for each in self._log.calls if each.agent == call.agent and each.number < call.number]
        if call.saved.partial or any(is_in(change.seq, each.held) or change.seq in each.replies for each in own):
            return ""
        holders = [each for each in self._log.calls if each.tick < call.tick and is_in(change.seq, each.held)]
        last = f" The last to have it was {holders[-1].agent}, at tick {holders[-1].tick:,}." if holders else ""
        return f"{call.agent} was never sent that {what}.{last}"

    def close(self) -> None:
        self._sender.close()


def _chosen_call(log: Log, at: int | None, goal: Goal) -> Call:
    if not len(log.calls):
        raise BadInput("it holds no call to a model, so there is nothing to send again.")
    if at is not None:
        if (number := log.calls.at(log.checked_tick(at))) is None:
            raise BadInput(f"tick {at:,} has no call. The first is at tick {log.calls[0].tick:,}.")
        return log.calls[number]
    for call in log.calls if goal.avoid else ():
        if call.replies and holds("\n".join(_recorded_reply(call)), goal.avoid or ""):
            return call
    return _first_to_say(log, log.calls[len(log.calls) - 1])


def _first_to_say(log: Log, call: Call) -> Call:
    """Follows a reply back for as long as it only repeats another agent's, which it was sent."""
    while len(said := {log.messages[seq].text for seq in call.replies}) == 1:
        sources = (log.calls.that_said(seq) for seq in numbers_in(call.held) if log.messages[seq].text in said)
        others = [each for each in sources if each and each.agent != call.agent and each.number < call.number]
        if not others:
            break
        call = others[-1]
    return call


def _where_else(log: Log, call: Call, was_chosen: bool) -> str:
    first, last = _first_to_say(log, call), log.calls[len(log.calls) - 1]
    if first is not call:
        return f"This reply only repeats what {first.agent} said, so ask about that: --at {first.tick}."
    if not was_chosen and call is not last and _first_to_say(log, last) is call:
        return f"{last.agent} repeated this reply. To ask why it did, give --at {last.tick}."
    return "The mistake may have been made in an earlier call. Choose one with --at, or try them all with --rerun."


def _recorded_reply(call: Call) -> list[str]:
    return _said(call.request.api.reply(fields_of(call.response)))


def _said(reply: ModelReply) -> list[str]:
    """Arguments are given as they came and also without escapes, so that "café" is found in "caf\\u00e9"."""
    said = [reply.text]
    for call in reply.tool_calls:
        said.append(call_in_words(call.tool, call.arguments))
        with suppress(ValueError, RecursionError):
            said.append(as_json(json.loads(call.arguments)))
    return said

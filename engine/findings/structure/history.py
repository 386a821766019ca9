"""Faults in how a history is put together: a call parted from its result, a second copy, and the wrong speaker."""

from collections import Counter
from collections.abc import Iterable, Sequence

from jamroom.engine.core.events import Message
from jamroom.engine.core.lineage import SavedSpan
from jamroom.engine.findings.finding import Finding
from jamroom.engine.findings.structure.step import Check, RunSoFar, Step, quoted
from jamroom.engine.llm.call import Call, Span
from jamroom.engine.llm.content import as_json
from jamroom.engine.text.words import name_key

SHORTEST_COPY = 20  # characters; a person may well say "yes" twice
LABEL_REACH = 80  # characters before a message in which its speaker may be named
MOST_SAMPLED = 12  # spans that are parsed to learn whether a program names speakers


class OrphanResult(Check):
    kind = "orphan_result"
    advice = "Trim or summarise only between whole turns, and add a result for every tool call, even one that failed."

    def read(self, step: Step) -> None:
        call = step.call
        changes = ([each.saved for each in spans] for spans in (step.added, step.removed))
        if call.saved.partial or all(_ids(spans, "call") == _ids(spans, "result") for spans in changes):
            return
        spans = call.saved_spans
        calls, results = _ids(spans, "call"), _ids(spans, "result")
        # Some servers and traces give no ids, or new ones. The model then pairs calls and results by their order.
        if "" in calls | results or (call.was_answered and len(calls) == len(results)):
            return
        for number, span in enumerate(spans):
            if span.role in ("call", "result") and not (span.id in calls and span.id in results):
                self._report(call, number, span)

    def _report(self, call: Call, number: int, span: SavedSpan) -> None:
        message, key = self.run.message(span), (call.agent, span.role)
        if key in self.found or not message or not self.run.may_parse(call) or call.request.cleared:
            return
        if span.role == "call":
            definition = as_json(call.request.tools.get(message.tool.name if message.tool else ""))
            if call.was_answered and '"properties"' not in definition:  # the server runs its own tools
                return
        lacks = "tool call {} and no result for it" if span.role == "call" else "result of {} and not the call itself"
        refused = f" The request failed: {call.exchange.error}" if call.exchange.error else ""
        detail = f"{call.agent}'s request at tick {call.tick:,} has the {lacks.format(span.id)}: "
        self.report(key, call, number, f"{detail}{quoted(message.text, 80)}.{refused}")


def _ids(spans: Iterable[SavedSpan], role: str) -> set[str]:
    return {span.id for span in spans if span.role == role}


class HistoryTwice(Check):
    kind = "delivered_twice"
    advice = "Keep the history in one place, and add only new messages to it. Look for a store that also adds them."

    def read(self, step: Step) -> None:
        if step.call.agent not in self.found and self._may_have_a_copy(step):
            self._look_for_a_copy(step.call)

    def _may_have_a_copy(self, step: Step) -> bool:
        messages = [message for span in step.added if (message := self.run.message(span))]
        before = None if step.begins_thread else step.call.previous
        if len({message.text for message in messages}) < len(messages):
            return True
        if before and not before.replies:  # a retry may add the question again
            return True
        return before is not None and any(
            first <= message.seq < end for first, end in before.held for message in messages
        )

    def _look_for_a_copy(self, call: Call) -> None:
        spans = enumerate(call.saved_spans)
        held = [(n, span, message) for n, span in spans if not span.part and (message := self.run.message(span))]
        held = [each for each in held if each[2].kind != "note" or each[1].role == "assistant"]
        times = Counter(message.text for _, _, message in held)
        ids = Counter((span.role, span.id) for _, span, _ in held if span.id and not span.joined)
        pairs: dict[tuple[str, str], int] = {}

        def is_a_copy(span: SavedSpan, message: Message, before: Message) -> bool:
            """It is there more often than a model said it. It may be from before the recording began."""
            is_a_reply = message.seq in self.run.said_by or (span.role == "assistant" and self.run.is_a_persons(before))
            return is_a_reply and times[message.text] > max(1, self.run.times_said[message.text])

        for at, (number, span, message) in enumerate(held[:-1]):
            later_number, later_span, later = held[at + 1]
            if len(message.text) + len(later.text) < 2 * SHORTEST_COPY:
                continue
            if message.text != later.text:
                is_again = pairs.setdefault((message.text, later.text), at) != at
                if is_again and is_a_copy(span, message, message):
                    self._report(call, number, f"the same history twice, from {quoted(message.text)}")
                elif is_again and is_a_copy(later_span, later, message):
                    # A framework's remark may rightly come twice, so the reply is the evidence.
                    at_fault = (later_number, later) if message.kind == "note" else (number, message)
                    self._report(call, at_fault[0], f"the same history twice, from {quoted(at_fault[1].text)}")
            elif later_number == number + 1 and span.role == later_span.role and not later_span.joined:
                is_a_second_result = ids["result", span.id] > max(1, ids["call", span.id])
                is_a_persons = span.role == "user" and self.run.is_a_persons(later) and message.author == later.author
                if is_a_persons or is_a_second_result or (span.role == "assistant" and is_a_copy(span, message, later)):
                    self._report(call, later_number, f"one message twice in a row: {quoted(message.text)}")

    def _report(self, call: Call, span: int, what: str) -> None:
        self.report(call.agent, call, span, f"{call.agent}'s request at tick {call.tick:,} has {what}")


class WrongVoice(Check):
    kind = "wrong_voice"
    advice = "Send other speakers' words under the user role, with their names, as the rest of the program does."

    def __init__(self, run: RunSoFar) -> None:
        super().__init__(run)
        self._sampled = 0
        self._named_at: int | None = None  # the first tick on which one agent was told another's name with its words

    def read(self, step: Step) -> None:
        call = step.call
        for span in step.added:
            message = self.run.message(span)
            if not (message and span.is_whole and message.kind == "message" and message.author != call.agent):
                continue
            if span.role == "assistant" and message.seq != call.lineage.summary:
                self._read_own_turn(span, message)
            elif span.role == "user" and self._named_at is None and message.seq in self.run.said_by:
                self._sampled += 1
                if self._sampled <= MOST_SAMPLED and self.run.may_parse(call) and _is_named(span, message):
                    self._named_at = call.tick

    def _read_own_turn(self, span: Span, message: Message) -> None:
        call, key = span.call, span.call.agent
        is_certain = len(message.text) >= SHORTEST_COPY and self.run.times_said[message.text] <= 1
        if key in self.found or not is_certain or not self.run.may_parse(call):
            return
        if _is_named(span, message):
            self._named_at = self._named_at or call.tick
            return
        detail = (
            f"{call.agent}'s request at tick {call.tick:,} gives it, as its own turn, what {message.author} said at "
            f"tick {message.tick:,}: {quoted(message.text)}"
        )
        self.report(key, call, span.number, detail)

    def findings(self) -> Sequence[Finding]:
        """A program that names nobody, as with most handoffs, means its agents to speak with one voice."""
        return list(self.found.values()) if self._named_at else []


def _is_named(span: Span, message: Message) -> bool:
    item, start = span.item, span.position[1]
    if item.name and name_key(item.name) != name_key(span.call.agent):
        return True
    at = max(start, item.text.find(message.text[:SHORTEST_COPY], start))
    before, opening = item.text[max(0, at - LABEL_REACH) : at], message.text[:LABEL_REACH].partition(":")
    label = name_key(before + (opening[0] if opening[1] else ""))
    return f"_{name_key(message.author)}_" in f"_{label}_" or before.rstrip().endswith((":", "]"))

"""A summary, a trim or a handoff loses a person's rule, or a value that the agent then asks for again or replaces."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from jamroom.engine.core.events import Message
from jamroom.engine.core.runs import numbers_in, without
from jamroom.engine.findings.structure.crossed import ADDRESS
from jamroom.engine.findings.structure.rules import is_broken_by, is_kept, is_noted, rules_in
from jamroom.engine.findings.structure.step import Check, RunSoFar, Step, quoted, quoted_around, sentences
from jamroom.engine.llm.call import Call
from jamroom.engine.text.words import stems

LONGEST_TYPED = 2000  # characters of a person's message, or of a tool call, that are read for values and rules
MOST_VALUES = 200  # for each history; the oldest go first
RECENT_RESULTS = 8  # in which a value that a tool call uses is looked for

_HANDOFF = re.compile(r"transfer_?(?:back_?)?to|hand_?(?:off|over)|escalate|route_to", re.IGNORECASE)
_VALUE = re.compile(r"\b[\w.+-]{1,64}@[\w.-]+\w|(?<![\w-])(?=[\w-]{0,40}\d)\w[\w-]{2,60}\w(?!\w)")
_MAY_HAVE_VALUES = re.compile(r"[\d@]")
_ARGUMENT = re.compile(r'"(\w+)": ?"?([^"\n,{}\[\]]{3,60})["},]')
_SLOT = re.compile(r"[A-Za-z_]\w*\W{1,4}\Z")
_CHANGES_ANYWAY = re.compile(r"(?i)offset|page|cursor|limit|line|start|end|date|time|amount|total|price|count|year")
_ASKS = re.compile(
    r"(?i)\b(?:what(?:['’]s| is| was| are| were)|(?:give|tell|send|remind) me(?: of)?|provide(?: me with)?|share"
    r"|confirm|repeat|enter|resend|I take|(?:I|I['’]ll|I will) (?:just |still )?need|(?:I|you) (?:have"
    r"|get)|let me know)"
    r" (?:your|the) ((?:[\w-]+ ?){1,4})"
    r"|\b(?:which|what) ((?:[\w-]+ ){1,3}?)(?:is|was|are|should|do|did|would)\b"
)
_IS_A_REQUEST = re.compile(r"(?i)\?|\b(?:please|need)\b")
_END_OF_NOUN = re.compile(r" (?:so|for|of|to|on|that|and|or|again|please|you|in|with|from|first|once|handy)\b.*")
_MOVES_ON = re.compile(r"(?i)\b(?:another|other|different|second|new|else|instead|changed?|wrong|too|also|next)\b")
_SETTING = re.compile(
    r"(?i)branch|region|env|currency|account|database|host|project|recipient|address|bucket|namespace"
)
_ANY_VALUE = stems("number id code no reference ref full exact name")
_QUALIFIERS = stems("address delivery shipping original booking confirmation")


class _Value(NamedTuple):
    text: str
    origin: Message
    labels: frozenset[str]  # what it was called
    context: frozenset[str]


class _Loss(NamedTuple):
    call: Call
    cause: str
    span: int | None


@dataclass(slots=True)
class _History:
    """What a thread has had, and the threads that it was handed to."""

    values: dict[str, _Value] = field(default_factory=dict)
    slots: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # as in "--port " or "id="
    typed: list[Message] = field(default_factory=list)
    results: list[Message] = field(default_factory=list)
    first_held: dict[int, Call] = field(default_factory=dict)
    allowed_by_flags: frozenset[str] = frozenset()  # by the agent's last reply
    losses: dict[int, _Loss] = field(default_factory=dict)
    lost_rules: list[tuple[str, Message, _Loss]] = field(default_factory=list)  # that are not yet seen broken
    summarised_rules: list[tuple[str, Message]] = field(default_factory=list)  # that only a summary still holds


class LostDetail(Check):
    kind = "lost_detail"
    advice = "Keep such details outside the history, or tell whatever writes the summary or the handoff to copy them."

    def __init__(self, run: RunSoFar) -> None:
        super().__init__(run)
        self._histories: defaultdict[int | None, _History] = defaultdict(_History)

    def read(self, step: Step) -> None:
        call, giver = step.call, self._handed_over_by(step)
        if giver:
            self._histories[call.thread] = self._histories[giver.thread]
        history = self._histories[call.thread]
        for span in step.added:
            if (message := self.run.message(span)) and span.role != "system" and message.seq not in history.first_held:
                history.first_held[message.seq] = call
                self._note(history, message)
        if before := giver or (call.previous if step.removed else None):
            self._note_losses(history, step, before, bool(giver))
        for reply in self.run.replies(call):
            if history.losses:
                self._check_rules(history, call, reply)
                self._check_values(history, call, reply)
            if reply.tool and not reply.tool.result:
                self._note_use(history, reply)
            elif not reply.tool:
                self._note_reply(history, reply)

    def _handed_over_by(self, step: Step) -> Call | None:
        call = step.call
        if call.previous:
            return call.previous if call.previous.agent != call.agent else None
        tool = self.run.messages[task].tool if (task := call.lineage.task) is not None else None
        return call.parent if tool and _HANDOFF.search(tool.name) else None

    def _note(self, history: _History, message: Message) -> None:
        if message.is_result:
            history.results = [*history.results[1 - RECENT_RESULTS :], message]
        elif self.run.is_a_persons(message) and len(message.text) <= LONGEST_TYPED:
            history.typed.append(message)
            for value in _values_in(message.text, message):
                _keep(history, value._replace(labels=value.labels | history.allowed_by_flags))

    def _note_reply(self, history: _History, reply: Message) -> None:
        """A value from a result is in use once the agent tells it to the person."""
        history.allowed_by_flags = next((asked for asked, _ in _questions(reply.text)), frozenset())
        for value in _values_in(reply.text[:LONGEST_TYPED], reply) if history.results else ():
            if value.text not in history.values and value.text in history.results[-1].text:
                _keep(history, value)

    def _note_use(self, history: _History, call: Message) -> None:
        """A value in a tool call gets the argument's name. One that came from a result counts from now on."""
        for slot, value in _slots(call.text):
            history.slots[slot].add(value)
        for key, value in _ARGUMENT.findall(call.text[:LONGEST_TYPED]):
            sources = [*history.typed[-RECENT_RESULTS:], *(history.results if _VALUE.fullmatch(value) else ())]
            known, label = history.values.get(value), stems(key.replace("_", " "))
            if origin := known.origin if known else next((each for each in sources if value in each.text), None):
                context = stems(call.tool.name.replace("_", " ") if call.tool else "")
                labels, context = (label | known.labels, context | known.context) if known else (label, context)
                _keep(history, _Value(value, origin, labels, context))

    def _note_losses(self, history: _History, step: Step, before: Call, is_a_handoff: bool) -> None:
        call, spans = step.call, step.call.saved_spans
        summary = call.lineage.summary if call.lineage.summary != before.lineage.summary else None
        cause = "handoff" if is_a_handoff else "trim" if summary is None else "summary"
        # A new task that only quotes the agent's last answer has not lost the old task's rules.
        if cause == "trim" and not any(span.role in ("assistant", "call") for span in spans):
            return
        stand_in = call.lineage.task if is_a_handoff else summary
        first = (n for n, span in enumerate(spans) if span.role not in ("tool", "system"))
        loss = _Loss(call, cause, next((n for n in first if stand_in in (None, spans[n].seq)), None))
        writer = self.run.said_by.get(-1 if summary is None else summary)
        rules: list[tuple[str, Message]] = []
        if cause != "trim":
            rules, history.summarised_rules = history.summarised_rules, []
        for seq in numbers_in(without(before.held, call.held)):
            history.losses.setdefault(seq, loss)
            message = self.run.messages[seq]
            # An instruction that the program adds to one request, such as that to summarise, is no rule.
            is_passing = history.first_held.get(seq) is (before if cause == "trim" else writer)
            only_standing = cause == "trim" and message not in history.typed[-1:]  # its task may be over
            is_typed = self.run.is_a_persons(message) and len(message.text) <= LONGEST_TYPED
            if is_typed and (not is_passing or message in history.typed[:1]):
                rules += [(rule, message) for rule in rules_in(message.text, only_standing)]
        if rules and (call.thread, "rule") not in self.found:
            self.run.parse(call)
            self._check_kept(history, rules, loss, "" if stand_in is None else self.run.messages[stand_in].text)

    def _check_kept(self, history: _History, rules: list[tuple[str, Message]], loss: _Loss, stand_in: str) -> None:
        spans = [(span, self.run.message(span)) for span in loss.call.spans if span.role != "tool"]
        prompt = self._prompt(loss.call)
        talk = [self.run.text(span) for span, message in spans if not (message and message.tool)]
        for rule, message in rules:
            first = history.first_held.get(message.seq, loss.call)
            was_noted = first.agent == loss.call.agent and is_noted(rule, prompt, self._prompt(first))
            if was_noted or is_kept(rule, prompt, talk, stand_in, [other for other, _ in rules if other != rule]):
                history.summarised_rules.append((rule, message))
            elif (loss.call.thread, "rule") not in self.found:
                history.lost_rules.append((rule, message, loss))
                self.report((loss.call.thread, "rule"), loss.call, loss.span, _lost_rule(rule, message, loss))

    def _prompt(self, call: Call) -> str:
        return "\n".join(self.run.text(span) for span in call.spans if span.role == "system")

    def _check_rules(self, history: _History, call: Call, reply: Message) -> None:
        """A rule that is lost counts at once. If the agent then breaks it, that is better evidence."""
        for rule, message, loss in list(history.lost_rules):
            if reply.tool and is_broken_by(rule, reply.text):
                history.lost_rules.remove((rule, message, loss))
                detail = f"{_lost_rule(rule, message, loss)} At tick {call.tick:,} it calls {quoted(reply.text)}"
                found = self.finding(call, loss.span, detail, loss.call.tick)
                self.found[loss.call.thread, "rule"] = found

    def _check_values(self, history: _History, call: Call, reply: Message) -> None:
        if history.typed and _MOVES_ON.search(history.typed[-1].text) and history.typed[-1].seq not in history.losses:
            return
        for value, other, act in list(_replaced(history, reply) if reply.tool else _asked_for(history, reply)):
            loss = history.losses.get(value.origin.seq)
            if loss is None or history.values.pop(value.text, None) is None:
                continue
            self.run.parse(call)
            request = _plain("\n".join(self.run.text(span) for span in call.spans))
            if _plain(value.text) in request:
                _keep(history, value)
            elif not (other and _plain(other) in request):
                source = quoted_around(value.origin.text, value.origin.text.find(value.text), 80)
                detail = (
                    f"The {loss.cause} at tick {loss.call.tick:,} left {call.agent} without {value.text}, "
                    f"from {source} At tick {call.tick:,} it {act}"
                )
                span = loss.span if (loss.span or 0) < len(call.saved_spans) else None
                self.report((call.thread, value.origin.seq), call, span, detail, loss.call.tick)


def _keep(history: _History, value: _Value) -> None:
    history.values[value.text] = value
    if len(history.values) > MOST_VALUES:
        del history.values[next(iter(history.values))]


def _values_in(text: str, origin: Message) -> Iterator[_Value]:
    for sentence in sentences(text) if _MAY_HAVE_VALUES.search(text) else ():
        yield from (_Value(found, origin, stems("address"), stems(sentence)) for found in re.findall(ADDRESS, sentence))
        for found in _VALUE.finditer(sentence):
            before = re.split(r"[,;]", sentence[: found.start()])[-1].split()[-4:]
            named = [word for word in before if stems(word) - _ANY_VALUE or word.lower().startswith("ref")]
            yield _Value(found[0], origin, stems("email" if "@" in found[0] else " ".join(named[-2:])), stems(sentence))


def _slots(call: str) -> Iterator[tuple[str, str]]:
    """Each value in a tool call, with the word and the signs before it."""
    for found in _VALUE.finditer(call, 0, LONGEST_TYPED):
        if slot := _SLOT.search(call[max(0, found.start() - 40) : found.start()]):
            yield slot[0].replace(" ", ""), found[0]
    yield from ((key, value) for key, value in _ARGUMENT.findall(call[:LONGEST_TYPED]) if _SETTING.search(key))


def _replaced(history: _History, reply: Message) -> Iterator[tuple[_Value, str, str]]:
    """A place in a tool call that only ever had one value, and now has another."""
    for slot, other in _slots(reply.text):
        used = history.slots.get(slot, set())
        value = history.values.get(next(iter(used))) if len(used) == 1 and other not in used else None
        if value and not _CHANGES_ANYWAY.search(slot):
            yield value, other, f"uses {other} in its place: {quoted_around(reply.text, reply.text.find(other))}"


def _questions(text: str) -> Iterator[tuple[frozenset[str], str]]:
    """What each question asks for, and its sentence."""
    for sentence in filter(_IS_A_REQUEST.search, sentences(text)):
        yield from ((stems(_END_OF_NOUN.sub("", found[1] or found[2])), sentence) for found in _ASKS.finditer(sentence))


def _asked_for(history: _History, reply: Message) -> Iterator[tuple[_Value, str, str]]:
    for asked, sentence in _questions(reply.text):
        for value in reversed(history.values.values()):
            shared = asked & value.labels
            is_named = shared - _ANY_VALUE or (shared and shared == asked)
            if is_named and asked <= value.labels | value.context | _ANY_VALUE | _QUALIFIERS:
                yield value, "", f"asks: {quoted(sentence)}"
                break


def _lost_rule(rule: str, message: Message, loss: _Loss) -> str:
    return (
        f"The {loss.cause} at tick {loss.call.tick:,} left {loss.call.agent} without this rule, which {message.author} "
        f"gave at tick {message.tick:,}: {quoted(rule, 120)}"
    )


def _plain(text: str) -> str:
    """A summary may write a number with other spaces or signs."""
    return text.lower().replace("-", "").replace(" ", "").replace(",", "")

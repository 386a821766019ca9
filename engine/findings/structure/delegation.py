"""What fails to pass between agents: a report that never reaches the parent, and a call with nothing to go on."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from jamroom.engine.core.events import Message
from jamroom.engine.core.runs import numbers_in
from jamroom.engine.findings.finding import Finding
from jamroom.engine.findings.structure.step import Check, RunSoFar, Step, quoted
from jamroom.engine.findings.tool_errors import has_failed
from jamroom.engine.llm.call import Call, Span
from jamroom.engine.llm.content import HANDOFF_TOOL
from jamroom.engine.text.wording import counted
from jamroom.engine.text.words import gist

SHORTEST_REPORT = 40  # characters
LAST_CALLS = 3  # of a sub-agent, in which its report is looked for
PASSED_ON = 0.5  # the share of a report's words

_NUDGE = re.compile(
    r"(?i)\W*(?:(?:please|now|it is|it's) )*(?:(?:continue|go on|proceed|your turn|next|start|begin|respond|speak)"
    r"(?: \w+){0,2})?\W*"
)
_NULLS = frozenset({"none", "null", "undefined", "nil", "object", "result", "output", "content", "text", "response"})
_STOCK_WORDS = _NULLS | frozenset(
    """ok okay done complete completed finished success successful successfully true status task agent subagent sub no
    returned return empty ran executed without nothing message tool run type
    stopped due max maximum iteration iterations limit steps turns reached time produced provided generated
    found""".split()  # noqa: SIM905
)


class UnreturnedResult(Check):
    kind = "unreturned_result"
    advice = "Return the sub-agent's last full report as the tool's result, and not only whatever it did last."

    def __init__(self, run: RunSoFar) -> None:
        super().__init__(run)
        self._waiting: defaultdict[int | None, dict[int, list[Call]]] = defaultdict(dict)  # by the parent's thread
        self._missed: dict[int, int] = {}  # the task of each report that was missed

    def read(self, step: Step) -> None:
        call = step.call
        for span in step.added if self._missed else ():
            if span.source in self._missed and call.lineage.task != self._missed[span.source]:  # it came after all
                self.found.pop(self._missed.pop(span.source), None)
        for task, calls in self._waiting.pop(call.thread, {}).items():
            self._check(step, self.run.messages[task], calls)
        if (parent := call.parent) and (own := call.lineage.task) is not None and parent.thread != call.thread:
            self._waiting[parent.thread].setdefault(own, []).append(call)

    def _check(self, step: Step, task: Message, calls: list[Call]) -> None:
        run, call = self.run, step.call
        said = [each for own in calls[-LAST_CALLS:] for each in run.replies(own) if _may_be_a_report(each)]
        report = max(said, key=lambda each: len(each.text), default=None)
        if not report or len(report.text) < SHORTEST_REPORT or (task.tool and HANDOFF_TOOL.fullmatch(task.tool.name)):
            return
        if any(each.tool and not _may_be_a_report(each) for each in run.replies(calls[-1])):  # it is still at work
            return
        given = [span for span in step.added if span.role not in ("tool", "assistant", "call")]
        words = gist(report.text)
        if any(
            span.source == report.seq or len(words & gist(run.text(span))) >= PASSED_ON * len(words) for span in given
        ):
            return
        results = self._results_of(task, step)
        text = " ".join(map(run.text, results)).strip()
        is_the_task = len(text) >= SHORTEST_REPORT // 2 and text in task.text
        if results and (is_the_task or self._says_nothing(text, results, report, calls)):
            detail = (
                f"{report.author} reported at tick {report.tick:,}: {quoted(report.text)} At tick {call.tick:,}, "
                f"{call.agent} got {f'only {quoted(text, 60)}' if text else 'an empty result'} in its place."
            )
            self.report(task.seq, call, results[0].number, detail)
            self._missed[report.seq] = task.seq

    def _results_of(self, task: Message, step: Step) -> list[Span]:
        if id := next((span.saved.id for span in step.added if span.role == "call" and span.source == task.seq), ""):
            return [span for span in step.added if span.role == "result" and span.saved.id == id]
        return [span for span in step.added if (held := self.run.message(span)) and held.is_result]

    def _says_nothing(self, text: str, results: list[Span], report: Message, calls: list[Call]) -> bool:
        """A tool may use a model and return something else, such as the rows of a query that the model wrote."""
        if text in ("[]", "{}") or not _STOCK_WORDS.issuperset(words := gist(re.sub(r"\W", " ", text))):
            own = (each for call in calls for seq in numbers_in(call.held) if (each := self.run.messages[seq]).tool)
            others = {each.text.strip() for each in own} | {m.text.strip() for c in calls for m in self.run.replies(c)}
            has_an_error = any(message and has_failed(message) for message in map(self.run.message, results))
            return len(calls) > 1 and (has_an_error or (text in others and 2 * len(text) < len(report.text)))
        return words <= _NULLS or len(calls) > 1 or any(span.role == "tool" for span in calls[0].saved_spans)


def _may_be_a_report(message: Message) -> bool:
    return message.tool is None or message.tool.name == "final_answer"


class EmptyView(Check):
    kind = "empty_view"
    advice = "Look at the filter or the handoff that builds this agent's input, and pass it the task at least."

    def __init__(self, run: RunSoFar) -> None:
        super().__init__(run)
        self._talk: dict[int, Call] = {}  # the messages that a call could miss, each with its first call
        self._empty: list[Call] = []

    def read(self, step: Step) -> None:
        call = step.call
        held = (message for span in step.added if (message := self.run.message(span)))
        for message in (*held, *self.run.replies(call)):
            if self._is_talk(message):
                self._talk.setdefault(message.seq, call)
        has_a_brief = call.lineage.task is not None or call.lineage.summary is not None
        if not self._talk or has_a_brief or call.saved.cut or call.saved.partial or not call.was_answered:
            return
        if not any(seq in self._talk for seq in numbers_in(call.saved.given)):
            self._empty.append(call)

    def _is_talk(self, message: Message) -> bool:
        """A handoff, a framework's remark or a bare "Continue." is no part of the talk."""
        if message.tool:
            return not HANDOFF_TOOL.fullmatch(message.tool.name)
        is_a_nudge = self._talk and self.run.is_a_persons(message) and _NUDGE.fullmatch(message.text)
        return message.kind != "note" and not is_a_nudge

    def findings(self) -> Iterator[Finding]:
        if not self._empty:
            return
        talk = defaultdict(list)
        for seq, call in sorted(self._talk.items()):
            talk[call.chat].append(seq)
        empty = defaultdict(list)
        for call in self._empty:
            if call.chat and bisect_left(talk[call.chat], call.replies.start):
                empty[call.agent, call.chat].append(call)
        for (who, chat), calls in empty.items():
            times = f" {len(calls):,} times" if len(calls) > 1 else ""
            missed = counted(bisect_left(talk[chat], calls[0].replies.start), "message")
            detail = f"{who} was called{times} with none of the talk or the task, after {missed}."
            yield replace(self.finding(calls[0], None, detail), ticks=(calls[0].tick, calls[-1].tick))

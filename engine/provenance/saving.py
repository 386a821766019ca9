"""What is saved of each call: its bodies and its spans, each as a change to those of an earlier call."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import msgspec

from jamroom.engine.core.events import CallBodies
from jamroom.engine.core.lineage import Lineage, SavedSpan
from jamroom.engine.core.runs import Runs, numbers_in, runs_of, union, without
from jamroom.engine.llm.api import TokenCounts
from jamroom.engine.llm.bodies import Bodies
from jamroom.engine.llm.packing import Source, check_of, pack
from jamroom.engine.llm.request import Request
from jamroom.engine.provenance.inferred import InferredMessage, InferredTurn, MatchedItem, Occurrence, occurrences_in
from jamroom.engine.provenance.spans import as_change, tool_span

KEPT_OF_A_THREAD = 8  # of the latest bodies; an earlier one is put together again if it is needed

_SIZE_GROUPS = {"system": 0, "tool": 1, "result": 3}  # any other role is a message


class _Contents(NamedTuple):
    """What a request holds."""

    spans: list[SavedSpan] = []
    sizes: tuple[int, int, int, int] = 0, 0, 0, 0
    given: Runs = ()
    cut: tuple[tuple[int, int, int], ...] = ()

    def plus(self, spans: list[SavedSpan], occurrences: Sequence[Occurrence]) -> "_Contents":
        """For contents with nothing cut. A tool's result counts as one even where it is sent as the user's words."""
        results = {e.message.seq for e in occurrences if e.message.tool and e.message.tool.result}
        sizes = list(self.sizes)
        for span in spans:
            sizes[_SIZE_GROUPS.get(span.role, 3 if span.seq in results else 2)] += span.size
        given = union(self.given, runs_of([each.message.seq for each in occurrences if not each.kept]))
        parts = {(each.message.seq, *each.kept) for each in occurrences if each.kept}
        whole = set(numbers_in(given)) if parts else set()
        cut = tuple(sorted(part for part in parts if part[0] not in whole))
        return _Contents(self.spans + spans, (sizes[0], sizes[1], sizes[2], sizes[3]), given, cut)


class CallSaver:
    def __init__(self, text_of: Callable[[int], str]) -> None:
        self._saved: list[CallBodies] = []
        self._bodies = Bodies(self._saved, text_of)
        self._latest: dict[object, int] = {}  # each agent's last call

    def save(
        self,
        request: Request,
        response: Any,
        matched: list[MatchedItem],
        turn: InferredTurn | None,
        usage: TokenCounts,
        given_name: str,
    ) -> CallBodies:
        number, agent = len(self._saved), turn and turn.agent
        previous = turn.previous if turn else None
        base = previous.number if previous else self._latest.get(agent, number - 1)
        earlier = self._bodies.of(base) if base >= 0 else ("", "")
        base_spans = self._bodies.spans(base) if base >= 0 else []
        tools = list(map(tool_span, request.tools.values()))
        before, added = self._growth(turn, tools) or (_Contents(), matched)
        occurrences, replies = occurrences_in(added), turn.replies if turn else []
        spans = [span for item in added for span in item.spans]
        contents = before.plus(spans if before.spans else tools + spans, occurrences)
        had = self._saved[base].given if previous or agent in self._latest else ()
        unseen = set(numbers_in(without(runs_of([each.message.seq for each in occurrences]), had)))
        texts = request.json, msgspec.json.encode(response).decode()
        conversation = request.api.conversation_id(request.body)
        lineage = Lineage(
            0, as_change(contents.spans, base_spans), contents.sizes,
            name=given_name, model=request.model or _model_in(response), cached=usage.cached,
            cache_written=usage.cache_written, conversation=check_of(conversation) if conversation else 0,
        )  # fmt: skip
        back = number - base if base >= 0 else 0
        pieces = pack(texts[0], earlier[0], [_source(e.message) for e in occurrences if e.message.seq in unseen])
        saved = CallBodies(
            given=contents.given,
            request=pieces,
            response=pack(texts[1], earlier[1], list(map(_source, replies))),
            check=self._bodies.check(number, back, pieces, texts),
            back=back,
            said=len(replies),
            cut=contents.cut,
            lineage=_in_thread(lineage, turn, number) if turn else lineage,
        )
        self._saved.append(saved)
        self._bodies.keep(number, texts)
        self._forget_older(turn)
        self._latest[agent] = number
        if turn:
            turn.number = number
        return saved

    def _forget_older(self, turn: InferredTurn | None) -> None:
        """A thread seldom goes back far, and fresh memory for each body is slow to get."""
        for _ in range(KEPT_OF_A_THREAD):
            turn = turn.previous if turn else None
        if turn:
            self._bodies.forget(turn.number)

    def _growth(self, turn: InferredTurn | None, tools: list[SavedSpan]) -> tuple[_Contents, list[MatchedItem]] | None:
        """What the previous call held and the items since, if that need not be worked out again."""
        before, added = turn.growth() if turn else (None, [])
        if before is None:
            return None
        saved, spans = self._saved[before.number], self._bodies.spans(before.number)
        if saved.cut or not saved.lineage or spans[: len(tools) + 1] != [*tools, before.items[0].spans[0]]:
            return None
        return _Contents(spans, saved.lineage.sizes, saved.given), added


def _in_thread(lineage: Lineage, turn: InferredTurn, number: int) -> Lineage:
    return msgspec.structs.replace(
        lineage,
        thread=turn.thread,
        previous=number - turn.previous.number if turn.previous else 0,
        task=turn.parent.seq if turn.parent else None,
        session=turn.session,
        dropped=turn.dropped,
        summarised=turn.summarised,
        summary=turn.summary.seq if turn.summary else None,
    )


def _model_in(response: Any) -> str:
    return model if type(response) is dict and type(model := response.get("model")) is str else ""


def _source(message: InferredMessage) -> Source:
    """A body holds only the arguments of a tool call."""
    first = message.text.index("(") + 1 if message.arguments else 0
    return message.seq, message.text, first, len(message.text) - bool(message.arguments)

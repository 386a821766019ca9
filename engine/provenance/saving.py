"""What is saved of each call: its bodies and its spans, each as a change to those of an earlier call."""

from collections.abc import Callable, Sequence
from typing import Any

import msgspec

from jamroom.engine.core.events import CallBodies
from jamroom.engine.core.lineage import Lineage, SavedSpan
from jamroom.engine.core.runs import numbers_in, runs_of
from jamroom.engine.llm.api import TokenCounts
from jamroom.engine.llm.bodies import Bodies
from jamroom.engine.llm.packing import Source, check_of, pack
from jamroom.engine.llm.request import Request
from jamroom.engine.provenance.inferred import InferredMessage, InferredTurn, MatchedItem, Occurrence, occurrences_in
from jamroom.engine.provenance.spans import as_change, tool_span

_SIZE_GROUPS = {"system": 0, "tool": 1, "result": 3}  # any other role is a message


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
        had = set(numbers_in(self._saved[base].given)) if previous or agent in self._latest else set()
        occurrences, replies = (turn.occurrences, turn.replies) if turn else (occurrences_in(matched), [])
        whole = {each.message.seq for each in occurrences if not each.kept}
        cut = {(each.message.seq, *each.kept) for each in occurrences if each.kept and each.message.seq not in whole}
        texts = request.json, msgspec.json.encode(response).decode()
        spans = [*map(tool_span, request.tools.values()), *[span for item in matched for span in item.spans]]
        conversation = request.api.conversation_id(request.body)
        lineage = Lineage(
            0, as_change(spans, self._bodies.spans(base) if base >= 0 else ()), _sizes(spans, occurrences),
            name=given_name, model=request.model or _model_in(response), cached=usage.cached,
            cache_written=usage.cache_written, conversation=check_of(conversation) if conversation else 0,
        )  # fmt: skip
        saved = CallBodies(
            given=runs_of(whole),
            request=pack(texts[0], earlier[0], [_source(e.message) for e in occurrences if e.message.seq not in had]),
            response=pack(texts[1], earlier[1], list(map(_source, replies))),
            check=check_of("".join(texts)),
            back=number - base if base >= 0 else 0,
            said=len(replies),
            cut=tuple(sorted(cut)),
            lineage=_in_thread(lineage, turn, number) if turn else lineage,
        )
        self._saved.append(saved)
        self._bodies.keep(number, texts)
        self._latest[agent] = number
        if turn:
            turn.number = number
        return saved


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


def _sizes(spans: Sequence[SavedSpan], occurrences: Sequence[Occurrence]) -> tuple[int, int, int, int]:
    """A tool's result counts as one even where it is sent as the user's words."""
    results = {e.message.seq for e in occurrences if e.message.tool and e.message.tool.result}
    sizes = [0, 0, 0, 0]
    for span in spans:
        sizes[_SIZE_GROUPS.get(span.role, 3 if span.seq in results else 2)] += span.size
    return sizes[0], sizes[1], sizes[2], sizes[3]


def _model_in(response: Any) -> str:
    return model if type(response) is dict and type(model := response.get("model")) is str else ""


def _source(message: InferredMessage) -> Source:
    """A body holds only the arguments of a tool call."""
    first = message.text.index("(") + 1 if message.arguments else 0
    return message.seq, message.text, first, len(message.text) - bool(message.arguments)

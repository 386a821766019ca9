"""A span, whichever tool exported it, and which agent it was made for."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import Struct

from jamroom.engine.llm.content import Fields, fields_of, name_of
from jamroom.rooms.io.jsontext import json_in

MAX_DEPTH = 200  # parents; more can only be a circle
_NAME_KEYS = ("gen_ai.agent.name", "agent.name", "graph.node.id", "agent_name", "ai.telemetry.functionId")
# What frameworks and their guides call the steps inside any agent.
_STEPS = frozenset({"agent", "call_agent", "model", "call_model", "llm", "tools", "LangGraph", "model_request"})
_VERCEL_KINDS = {"doGenerate": "chat", "doStream": "chat", "toolCall": "tool"}


class TraceSpan(Struct, frozen=True):
    trace: str
    id: str
    parent: str
    name: str
    start: float
    end: float
    attributes: Fields
    error: str = ""
    scope: str = ""  # the instrumentation that made it
    dropped: bool = False  # it had more attributes than were kept
    events: list[tuple[str, Fields]] = []  # the name and attributes of each

    @property
    def kind(self) -> str:
        keys = ("openinference.span.kind", "gen_ai.operation.name", "llm.request.type", "traceloop.span.kind")
        kind = next(filter(None, (name_of(self.attributes.get(key)).lower() for key in keys)), "")
        return kind or _VERCEL_KINDS.get(name_of(self.attributes.get("ai.operationId")).rpartition(".")[2], "")

    def listed(self, prefix: str) -> list[Fields]:
        """The list that was flattened into attributes such as `prefix.0.role`."""
        return unflattened(self.attributes, prefix)

    def value(self, *keys: str) -> Any:
        return next((json_in(self.attributes[key]) for key in keys if self.attributes.get(key) is not None), None)


TraceSpans = Mapping[tuple[str, str], TraceSpan]  # by trace and id


def unflattened(fields: Fields, prefix: str) -> list[Fields]:
    key_form = re.compile(rf"{re.escape(prefix)}\.(\d{{1,9}})\.(.+)")
    items: dict[int, Fields] = {}
    for key, value in fields.items():
        if found := key_form.fullmatch(key):
            items.setdefault(int(found[1]), {})[found[2]] = value
    return [items[number] for number in sorted(items)]


def ancestors(span: TraceSpan, spans: TraceSpans) -> Iterator[TraceSpan]:
    """The span, its parent, and so on up."""
    for _ in range(MAX_DEPTH):
        yield span
        if (parent := spans.get((span.trace, span.parent))) is None:
            return
        span = parent


def agent_of(span: TraceSpan, spans: TraceSpans) -> str:
    return next(filter(None, map(_agent_named_by, ancestors(span, spans))), "")


def _agent_named_by(span: TraceSpan) -> str:
    if named := next(filter(None, (name_of(span.attributes.get(key)) for key in _NAME_KEYS)), ""):
        return "" if named in _STEPS else named
    graph = fields_of(span.value("metadata"))
    if node := name_of(graph.get("lc_agent_name")) or node_in(name_of(graph.get("langgraph_checkpoint_ns"))):
        return node
    is_agent_span = span.kind in ("agent", "invoke_agent") and not span.name.lower().endswith("workflow")
    name = re.sub(r"^invoke_agent ?|\.(?:_execute_core|run|agent)$", "", span.name)
    return name if is_agent_span and name not in _STEPS else ""


def node_in(namespace: str) -> str:
    """The innermost node that has a name of its own, in LangGraph's `outer:id|inner:id`."""
    nodes = [step.partition(":")[0] for step in namespace.split("|") if ":" in step]
    return next((node for node in reversed(nodes) if node not in _STEPS), "")

"""Groups spans into runs. One run may be many traces, and one file may hold many runs."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from jamroom.engine.core.errors import BadInput
from jamroom.engine.llm.content import Item, name_of
from jamroom.engine.text.wording import counted
from jamroom.rooms.importers.records import ChatStart, Entry, ModelCall, Notice, SourceStop
from jamroom.rooms.importers.traces.calls import call_in, is_call, is_cut, previous_id, reply_id, result_in
from jamroom.rooms.importers.traces.spans import TraceSpan, TraceSpans, agent_of, ancestors

OPEN_RUNS, LAST_REPLIES = 16, 8  # in which a trace's quotes are looked for
SHORTEST_QUOTE, QUOTED = 12, 80  # characters
CAPTURE = (
    "Set OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY; for Microsoft Agent Framework, "
    "ENABLE_SENSITIVE_DATA=true; for Pydantic AI, include_content=True; for OpenInference, unset OPENINFERENCE_HIDE_*."
)
LIMITS = "Raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT and OTEL_SPAN_ATTRIBUTE_VALUE_LENGTH_LIMIT."

FINISHED = SourceStop("finished", "The trace ends with no error.")

TracedCall = tuple[TraceSpan, ModelCall]


@dataclass(eq=False)
class _Run:
    title: str
    traces: list[str] = field(default_factory=list)
    calls: list[TracedCall] = field(default_factory=list)
    agents: set[str] = field(default_factory=set)
    replies: deque[str] = field(default_factory=lambda: deque(maxlen=LAST_REPLIES))


def runs_in(found: Iterable[TraceSpan]) -> Iterator[Entry]:
    spans = {(span.trace, span.id): span for span in found}
    made = _calls(spans)
    if not made:
        raise BadInput(
            f"none of its {counted(len(spans), 'span')} is a call of a model. Instrument the model's client too."
        )
    calls = [(span, call) for span, call in made if call.reply or call.error or any(map(_is_conversation, call.sent))]
    if not any(call.sent or call.reply for _, call in calls):
        raise BadInput(f"its {counted(len(made), 'call')} hold no text, since content capture was off. {CAPTURE}")
    yield from _notices(made)
    by_trace: dict[str, list[TraceSpan]] = defaultdict(list)
    for span in spans.values():
        by_trace[span.trace].append(span)
    for run in _runs(calls, spans):
        yield ChatStart(run.title)
        own = [span for trace in run.traces for span in by_trace[trace]]
        yield from _with_last_results(sorted(run.calls, key=lambda pair: pair[0].end), own)
        yield from _stop(own)


def _is_conversation(item: Item) -> bool:
    return item.role != "system"


def _calls(spans: TraceSpans) -> list[TracedCall]:
    """The model calls in order of their start, without duplicates, and with server-side history filled in."""
    calls = [(span, call_in(span, agent_of(span, spans))) for span in spans.values() if is_call(span)]
    made: list[TracedCall] = []
    held: dict[str, ModelCall] = {}
    for span, call in sorted(calls, key=lambda pair: pair[0].start):
        if earlier := held.get(previous_id(span)):
            system = [item for item in call.sent if not _is_conversation(item)]
            talk = filter(_is_conversation, [*earlier.sent, *earlier.reply, *call.sent])
            repeats = earlier.reply and earlier.reply[-1] in call.sent
            call = call if repeats else replace(call, sent=[*system, *talk], partial=call.partial or earlier.partial)
        elif previous_id(span):
            call = replace(call, partial=True)
        if id := reply_id(span):
            held[id] = call
        recent = range(max(0, len(made) - OPEN_RUNS), len(made))
        if (twin := next((at for at in recent if _same_call(made[at], (span, call), spans)), None)) is None:
            made.append((span, call))
        else:
            outer, known = made[twin]
            fuller = max(call, known, key=lambda each: (not each.partial, len(each.sent)))
            made[twin] = outer, replace(fuller, agent=known.agent or call.agent)
    return made


def _same_call(outer: TracedCall, inner: TracedCall, spans: TraceSpans) -> bool:
    """A framework and the model's client may each make a span of one call."""
    (one, first), (other, second) = outer, inner
    if other.start > one.end:
        return False
    if one.trace == other.trace and any(above is one for above in ancestors(other, spans)):
        return not (first.reply and second.reply) or _fingerprint(first)[-1] == _fingerprint(second)[-1]
    # The console exporter prints no scope. There the client's span has another name, and ends within the framework's.
    is_inside = not one.scope and one.name != other.name and other.end <= one.end
    return (
        (one.scope != other.scope or (is_inside and second.agent in ("", first.agent)))
        and bool(first.reply)
        and _fingerprint(first) == _fingerprint(second)
    )


def _fingerprint(call: ModelCall) -> list[str]:
    return [item.id or item.text for item in (*call.sent, *call.reply)]


def _notices(made: list[TracedCall]) -> Iterator[Notice]:
    partial = [(span, call) for span, call in made if call.partial]
    cut = sum(span.dropped or is_cut(span, "input") for span, _ in partial)
    held = sum(bool(previous_id(span)) and not span.dropped for span, _ in partial)
    for count, cause in (
        (cut, f"an attribute limit cut it. {LIMITS}"),
        (held, "it goes on from a response that is not in this file."),
        (len(partial) - cut - held, f"content capture was off. {CAPTURE}"),
    ):
        if count > 0:
            yield Notice(f"what the model was sent is not whole in {count:,} of {counted(len(made), 'call')}: {cause}")
    if lost := sum(not call.reply and is_cut(span, "output") for span, call in made):
        yield Notice(f"the reply is missing in {counted(lost, 'call')}: an attribute limit cut it. {LIMITS}")
    if not any(call.agent for _, call in made):
        yield Notice("its spans do not name the agents, so they are told apart by their system prompts.")


def _runs(calls: list[TracedCall], spans: TraceSpans) -> list[_Run]:
    """A trace joins the run with its session id, or a run that it quotes, or the last run if it adds one agent."""
    by_trace: dict[str, list[TracedCall]] = defaultdict(list)
    for span, call in calls:
        by_trace[span.trace].append((span, call))
    runs: list[_Run] = []
    sessions: dict[str, _Run] = {}
    for trace, made in by_trace.items():
        above = list(ancestors(made[0][0], spans))
        session = next(filter(None, (name_of(s.value("session.id", "gen_ai.conversation.id")) for s in above)), "")
        agents = {call.agent or (call.sent[0].text if call.sent else "") for _, call in made}
        sent = "\n".join(item.text for item in made[0][1].sent)
        quoted = (run for run in runs[: -OPEN_RUNS - 1 : -1] if any(reply in sent for reply in run.replies))
        run = sessions.get(session) or next(quoted, None)
        if run is None and runs and agents.isdisjoint(runs[-1].agents) and len(agents) == 1 and not session:
            run = runs[-1]
        if run is None:
            runs.append(run := _Run(session or above[-1].name))
        if session:
            sessions[session] = run
        run.traces.append(trace)
        run.calls += made
        run.agents |= agents
        replies = (item.text for _, call in made for item in call.reply if item.role == "assistant")
        run.replies.extend(text[:QUOTED] for text in replies if len(text) >= SHORTEST_QUOTE)
    return runs


def _with_last_results(calls: list[TracedCall], spans: list[TraceSpan]) -> Iterator[ModelCall]:
    """A tool that ran after the last call is in no request, and is often why the run ended."""
    yield from (call for _, call in calls[:-1])
    last, call = calls[-1]
    ids = {item.tool: item.id for item in call.reply if item.role == "call"}
    results = filter(None, (result_in(span) for span in spans if span.start >= last.end))
    yield replace(call, results=[replace(each, id=each.id or ids[each.tool]) for each in results if each.tool in ids])


def _stop(spans: list[TraceSpan]) -> Iterator[SourceStop]:
    """A root span is written last, so a trace that was cut off has none and does not say why it stopped."""
    last = max(spans, key=lambda span: (span.end, not span.parent))
    if not last.parent:
        yield SourceStop.from_exception(last.error) if last.error else FINISHED

"""OpenTelemetry spans: OTLP JSON, whole or a batch to a line, or as the SDK's console exporter prints them."""

from collections.abc import Iterator
from typing import Any

from jamroom.engine.llm.content import Fields, fields_of, first_of, name_of, objects_in, text_of
from jamroom.rooms.importers.importer import Sample, json_importer
from jamroom.rooms.importers.records import Entry
from jamroom.rooms.importers.times import time_of
from jamroom.rooms.importers.traces.runs import runs_in
from jamroom.rooms.importers.traces.spans import Span

_BATCHES = ("resourceSpans", "resource_spans", "batches")
_ERRORS = (2, "STATUS_CODE_ERROR", "ERROR")


def _matches(value: Fields) -> bool:
    return any(_scopes(value)) or _is_bare_span(value)


def _is_bare_span(value: Fields) -> bool:
    return "span_id" in fields_of(value.get("context")) or value.keys() >= {"spanId", "traceId", "attributes"}


def _scopes(value: Fields) -> Iterator[Fields]:
    for batch in objects_in(first_of(value, *_BATCHES)):
        yield from objects_in(first_of(batch, "scopeSpans", "scope_spans", "instrumentationLibrarySpans"))


def _spans(sample: Sample) -> Iterator[Span]:
    for value in sample.objects:
        if _is_bare_span(value):
            yield _span(value | fields_of(value.get("context")), "")
        for scope in _scopes(value):
            yield from (_span(span, name_of(scope.get("scope"))) for span in objects_in(scope.get("spans")))


def _span(span: Fields, scope: str) -> Span:
    attributes, status = _attributes(span), fields_of(span.get("status"))
    for event in objects_in(span.get("events")):  # content may be kept in an event, as an exception is
        attributes = _attributes(event) | attributes
    raised = ": ".join(filter(None, (name_of(attributes.get(f"exception.{key}")) for key in ("type", "message"))))
    error = raised or text_of(first_of(status, "message", "description")) or name_of(attributes.get("error.type"))
    return Span(
        name_of(first_of(span, "traceId", "trace_id")),
        name_of(first_of(span, "spanId", "span_id")),
        name_of(first_of(span, "parentSpanId", "parent_span_id", "parent_id")),
        name_of(span.get("name")),
        time_of(first_of(span, "startTimeUnixNano", "start_time_unix_nano", "start_time")) or 0,
        time_of(first_of(span, "endTimeUnixNano", "end_time_unix_nano", "end_time")) or 0,
        attributes,
        (error or "it failed") if first_of(status, "code", "status_code") in _ERRORS else "",
        scope,
        bool(first_of(span, "droppedAttributesCount", "dropped_attributes_count")),
    )


def _attributes(holder: Fields) -> Fields:
    listed = holder.get("attributes")
    return listed if type(listed) is dict else _pairs(listed)


def _pairs(listed: Any) -> Fields:
    return {name_of(pair.get("key")): _value(pair.get("value")) for pair in objects_in(listed)}


def _value(typed: Any) -> Any:
    """OTLP wraps each value in the name of its type, and writes whole numbers as strings."""
    kind, value = next(iter(fields_of(typed).items()), ("", None))
    if kind.startswith("array"):
        return [_value(each) for each in objects_in(fields_of(value).get("values"))]
    if kind.startswith("kvlist"):
        return _pairs(fields_of(value).get("values"))
    return (
        int(value)
        if kind.startswith("int") and type(value) is str and value[:99].isdecimal() and not value[99:]
        else value
    )


def _read(sample: Sample) -> Iterator[Entry]:
    return runs_in(_spans(sample))


IMPORTER = json_importer("otel", _matches, _read)

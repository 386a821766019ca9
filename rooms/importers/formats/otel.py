"""OpenTelemetry spans, as OTLP JSON, the SDK's console exporter, Phoenix or Jaeger saves them."""

from collections.abc import Iterator
from typing import Any

from jamroom.engine.llm.content import Fields, fields_of, first_of, name_of, objects_in, text_of
from jamroom.rooms.importers.importer import Sample, json_importer
from jamroom.rooms.importers.records import Entry
from jamroom.rooms.importers.times import time_of
from jamroom.rooms.importers.traces.runs import runs_in
from jamroom.rooms.importers.traces.spans import TraceSpan

_BATCHES = ("resourceSpans", "resource_spans", "batches")
_ERRORS = (2, "STATUS_CODE_ERROR", "ERROR")


def _span_objects(value: Fields) -> Iterator[Fields]:
    """Each span in a top-level object, with the keys that OTLP or the console exporter would give it."""
    if "span_id" in fields_of(value.get("context")) or value.keys() >= {"spanId", "traceId", "attributes"}:
        yield value | fields_of(value.get("context"))
    elif "context.span_id" in value:
        yield _from_phoenix(value)
    elif value.keys() >= {"spanID", "operationName"}:
        yield _from_jaeger(value)
    for batch in objects_in(first_of(value, *_BATCHES)):
        for scope in objects_in(first_of(batch, "scopeSpans", "scope_spans", "instrumentationLibrarySpans")):
            yield from (span | {"scope": scope.get("scope")} for span in objects_in(scope.get("spans")))
    for inner in objects_in(first_of(value, "data", "spans")):  # the replies of Jaeger's and Phoenix's APIs
        yield from _span_objects(inner)


def _from_phoenix(row: Fields) -> Fields:
    """A row of its span table has a column for each attribute."""
    attributes = {key.removeprefix("attributes."): cell for key, cell in row.items() if key.startswith("attributes.")}
    ids = {"span_id": row["context.span_id"], "trace_id": row.get("context.trace_id")}
    return row | ids | {"attributes": fields_of(row.get("attributes")) | attributes}


def _from_jaeger(span: Fields) -> Fields:
    tags, start, micros = _pairs(span.get("tags")), time_of(span.get("startTime")), span.get("duration")
    parents = sorted(objects_in(span.get("references")), key=lambda link: link.get("refType") != "CHILD_OF")
    logs = (_pairs(log.get("fields")) for log in objects_in(span.get("logs")))
    return {
        "trace_id": span.get("traceID"),
        "span_id": span["spanID"],
        "parent_id": parents[0].get("spanID") if parents else None,
        "name": span["operationName"],
        "start_time": start,
        "end_time": start + micros / 10**6 if start and type(micros) is int else start,
        "attributes": tags,
        "events": [{"name": log.get("event"), "attributes": log} for log in logs],
        "status_code": "ERROR" if tags.get("error") in (True, "true") else tags.get("otel.status_code"),
        "status_message": tags.get("otel.status_description"),
        "scope": first_of(tags, "otel.scope.name", "otel.library.name"),
    }


def _span(span: Fields) -> TraceSpan:
    attributes, status = _attributes(span), span | fields_of(span.get("status"))
    events = [(name_of(event.get("name")), _attributes(event)) for event in objects_in(span.get("events"))]
    for _, own in events:  # content may be kept in an event, as an exception is
        attributes = own | attributes
    if span.get("span_kind") in ("LLM", "TOOL", "AGENT"):  # Phoenix takes it out of the attributes
        attributes = {"openinference.span.kind": span["span_kind"]} | attributes
    raised = ": ".join(filter(None, (name_of(attributes.get(f"exception.{key}")) for key in ("type", "message"))))
    error = raised or text_of(first_of(status, "message", "description", "status_message"))
    failed = first_of(status, "code", "status_code") in _ERRORS
    return TraceSpan(
        name_of(first_of(span, "traceId", "trace_id")),
        name_of(first_of(span, "spanId", "span_id")),
        name_of(first_of(span, "parentSpanId", "parent_span_id", "parent_id")),
        name_of(span.get("name")),
        time_of(first_of(span, "startTimeUnixNano", "start_time_unix_nano", "start_time")) or 0,
        time_of(first_of(span, "endTimeUnixNano", "end_time_unix_nano", "end_time")) or 0,
        attributes,
        (error or name_of(attributes.get("error.type")) or "it failed") if failed else "",
        name_of(span.get("scope")),
        bool(first_of(span, "droppedAttributesCount", "dropped_attributes_count", "droppedEventsCount")),
        events,
    )


def _attributes(holder: Fields) -> Fields:
    listed = holder.get("attributes")
    return dict(_flattened(listed)) if type(listed) is dict else _pairs(listed)


def _flattened(value: Fields | list[Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Phoenix nests what OpenInference keeps flat. Each value is given under its dotted path, at every depth."""
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        if inner is not None:
            yield f"{prefix}{key}", inner
        if type(inner) in (dict, list):
            yield from _flattened(inner, f"{prefix}{key}.")


def _pairs(listed: Any) -> Fields:
    return {name_of(pair.get("key")): _value(pair.get("value")) for pair in objects_in(listed)}


def _value(typed: Any) -> Any:
    """OTLP wraps each value in the name of its type, and writes whole numbers as strings. Jaeger's are bare."""
    if type(typed) is not dict:
        return typed
    kind, value = next(iter(typed.items()), ("", None))
    if kind.startswith("array"):
        return [_value(each) for each in objects_in(fields_of(value).get("values"))]
    if kind.startswith("kvlist"):
        return _pairs(fields_of(value).get("values"))
    is_number = kind.startswith("int") and type(value) is str and len(value) < 99 and value.isdecimal()
    return int(str(value)) if is_number else value


def _read(sample: Sample) -> Iterator[Entry]:
    return runs_in(_span(span) for value in sample.objects for span in _span_objects(value))


IMPORTER = json_importer("otel", lambda value: any(_span_objects(value)), _read)

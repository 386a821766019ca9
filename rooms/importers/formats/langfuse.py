"""Langfuse's traces and observations, from its download button, its API or a batch export."""

from collections.abc import Iterator

from jamroom.engine.llm.content import Fields, fields_of, first_of, name_of, objects_in, text_of, tokens_in
from jamroom.rooms.importers.importer import Sample, json_importer
from jamroom.rooms.importers.records import Entry
from jamroom.rooms.importers.times import time_of
from jamroom.rooms.importers.traces.runs import runs_in
from jamroom.rooms.importers.traces.spans import TraceSpan
from jamroom.rooms.io.jsontext import json_in

_CACHE_READ = ("input_cached_tokens", "input_cache_read", "cache_read_input_tokens")
_CACHE_WRITTEN = ("input_cache_creation", "cache_creation_input_tokens")


def _is_observation(value: Fields) -> bool:
    return "type" in value and (value.keys() >= {"traceId", "startTime"} or value.keys() >= {"trace_id", "start_time"})


def _observations(value: Fields) -> list[Fields]:
    return list(filter(_is_observation, objects_in(first_of(value, "observations", "data")) or [value]))


def _details(observation: Fields) -> Fields:
    return fields_of(json_in(first_of(observation, "usageDetails", "usage_details")))


def _tokens(observation: Fields) -> tuple[int, int]:
    """The details do not overlap: cached and reasoning tokens are taken out of `input` and `output`."""
    details = _details(observation)
    read, written = (
        sum(count for key, count in details.items() if side in key and type(count) is int and count > 0)
        for side in ("input", "output")
    )
    return (read, written) if read or written else tokens_in(details or observation.get("usage"))


def _span(observation: Fields, trace: Fields) -> TraceSpan:
    metadata = fields_of(json_in(observation.get("metadata")))
    read, written = _tokens(observation)
    start = time_of(first_of(observation, "startTime", "start_time")) or 0
    attributes = fields_of(json_in(metadata.get("attributes"))) | {
        "openinference.span.kind": observation["type"],
        "input.value": observation.get("input"),
        "output.value": observation.get("output"),
        "metadata": metadata,
        "session.id": first_of(observation | trace, "sessionId", "session_id"),
        "llm.model_name": first_of(observation, "model", "provided_model_name"),
        "llm.token_count.prompt": read,
        "llm.token_count.completion": written,
        "llm.token_count.prompt_details.cache_read": first_of(_details(observation), *_CACHE_READ),
        "llm.token_count.prompt_details.cache_write": first_of(_details(observation), *_CACHE_WRITTEN),
    }
    error = text_of(first_of(observation, "statusMessage", "status_message")) or "it failed"
    return TraceSpan(
        name_of(first_of(observation, "traceId", "trace_id")),
        name_of(observation.get("id")),
        name_of(first_of(observation, "parentObservationId", "parent_observation_id")),
        name_of(observation.get("name")),
        start,
        time_of(first_of(observation, "endTime", "end_time")) or start,
        attributes,
        error if observation.get("level") == "ERROR" else "",
    )


def _read(sample: Sample) -> Iterator[Entry]:
    traces = ((fields_of(value.get("trace")) or value, _observations(value)) for value in sample.objects)
    return runs_in(_span(observation, trace) for trace, observations in traces for observation in observations)


IMPORTER = json_importer("langfuse", lambda value: bool(_observations(value)), _read)

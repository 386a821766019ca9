"""Harbor's Agent Trajectory Interchange Format. A step holds a message, its tool calls and their results."""

from collections.abc import Iterator

from jamroom.engine.llm.content import Fields, fields_of, items_of, name_of, objects_in, text_of, tokens_in
from jamroom.rooms.importers.importer import Sample, json_importer
from jamroom.rooms.importers.records import Caption, ChatStart, Entry, Record, TokenUse
from jamroom.rooms.importers.times import time_in


def _matches(value: Fields) -> bool:
    return name_of(value.get("schema_version")).startswith("ATIF") and "steps" in value


def _read_trajectory(trajectory: Fields) -> Iterator[Entry]:
    agent, steps = name_of(trajectory.get("agent")) or "agent", objects_in(trajectory.get("steps"))
    yield ChatStart(name_of(trajectory.get("trajectory_id") or trajectory.get("session_id")))
    for step in steps:
        base = Record(agent, "", time=time_in(step))
        if step.get("source") == "agent":
            items = items_of(step | {"role": "assistant", "content": step.get("message")})
            usage = None if step.get("is_copied_context") else step.get("metrics")
            yield from base.with_usage(usage).with_items(items)
        elif step.get("source") == "user":
            yield base.as_prompt(text_of(step.get("message")))
        else:
            yield base.as_note(text_of(step.get("message")))
        for result in objects_in(fields_of(step.get("observation")).get("results")):
            if result.get("subagent_trajectory_ref"):
                yield Caption("a sub-agent ran here; its steps are a separate trajectory")
            if result.get("content") is not None:
                yield base.with_result(text_of(result["content"]), id=name_of(result.get("source_call_id")))
    if not any(any(tokens_in(step.get("metrics"))) for step in steps):
        totals = fields_of(trajectory.get("final_metrics"))
        yield TokenUse(agent, *tokens_in({key.removeprefix("total_"): count for key, count in totals.items()}))
    for inner in objects_in(trajectory.get("subagent_trajectories")):
        yield from _read_trajectory(inner)


def _read(sample: Sample) -> Iterator[Entry]:
    return (entry for trajectory in filter(_matches, sample.objects) for entry in _read_trajectory(trajectory))


IMPORTER = json_importer("atif", _matches, _read)

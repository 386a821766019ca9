"""ChatDev 2's `execution_logs.json`. A node's output is logged three times, and is read where the node ends."""

from collections.abc import Iterator

from jamroom.engine.llm.content import Fields, as_json, fields_of, name_of, objects_in, text_of
from jamroom.rooms.importers.importer import Sample, json_importer
from jamroom.rooms.importers.records import UNNAMED, Caption, ChatStart, Entry, Record, SourceStop
from jamroom.rooms.importers.times import time_in


def _matches(log: Fields) -> bool:
    return "workflow_id" in log and any("event_type" in event for event in objects_in(log.get("logs"))[:5])


def _workflow(log: Fields) -> Iterator[Entry]:
    yield ChatStart(name_of(log["workflow_id"]))
    kinds: dict[str, str] = {}
    tasks: set[str] = set()
    for event in objects_in(log["logs"]):
        kind, details = event.get("event_type"), fields_of(event.get("details"))
        node, time = name_of(event.get("node_id")) or UNNAMED, time_in(event)
        if kind == "NODE_START":
            kinds[node] = name_of(details.get("node_type"))
            for given in objects_in(details.get("inputs")):
                text = text_of(given.get("content"))
                if fields_of(given.get("metadata")).get("source") == "TASK" and text not in tasks:
                    tasks.add(text)
                    yield Record("user", text, person=True, time=time)
        elif kind == "NODE_END" and details.get("output") is not None:
            speaks = kinds.get(node) in ("agent", "human", "", None)  # the rest count loops or pass text on
            text = text_of(details["output"])
            yield Record(node, text, "message" if speaks else "note", kinds.get(node) == "human", time=time)
        elif kind == "TOOL_CALL" and details.get("stage") != "before":
            tool, blank = name_of(details.get("tool_name")), Record(node, "", time=time)
            yield blank.with_call(tool, as_json(details.get("arguments") or {}))
            yield blank.with_result(text_of(details.get("tool_result")), tool, failed=details.get("success") is False)
        elif kind == "WORKFLOW_END":
            yield SourceStop("failed" if details.get("success") is False else "finished", text_of(event.get("message")))
        elif event.get("level") in ("ERROR", "CRITICAL"):
            yield Caption(text_of(event.get("message")))


def _read(sample: Sample) -> Iterator[Entry]:
    return (entry for log in filter(_matches, sample.objects) for entry in _workflow(log))


IMPORTER = json_importer("chatdev2", _matches, _read)

"""CrewAI's saved output, which holds each task's requests, and its `output_log_file` as JSON or as text."""

import re
from collections.abc import Iterable, Iterator

from jamroom.engine.llm.content import Fields, Item, items_of, name_of, objects_in, text_of
from jamroom.rooms.importers.console import sections
from jamroom.rooms.importers.importer import Importer, Sample, combine_importers, json_importer, skipped_notice
from jamroom.rooms.importers.records import UNNAMED, Caption, ChatStart, Entry, ModelCall, Record, SourceStop
from jamroom.rooms.importers.times import time_in

_LINE = re.compile(r'^(?P<timestamp>\d{4}-\d\d-\d\d \d\d:\d\d:\d\d): (?=task(?:_name)?=")', re.MULTILINE)
_FIELD = re.compile(r'(?:^|", )(task_name|task|agent|status|output)="')
FINISHED = SourceStop("finished", "The crew completed its tasks.")


def _tasks(output: Fields) -> list[Fields]:
    return [task for task in objects_in(output.get("tasks_output")) or [output] if task.keys() >= {"raw", "agent"}]


def _read_outputs(sample: Sample) -> Iterator[Entry]:
    """Older versions keep no messages, and then only each task's answer is known."""
    has_requests = all(objects_in(task.get("messages")) for value in sample.objects for task in _tasks(value))
    for output in sample.objects:
        is_crew_output = "tasks_output" in output
        if is_crew_output:
            yield ChatStart()
        for task in _tasks(output):
            agent = name_of(task["agent"]) or UNNAMED
            answer = Record(agent, text_of(task["raw"]), reason=_task_reason(task.get("description")))
            yield from _calls(task, agent) if has_requests else [answer]
        if is_crew_output:
            yield FINISHED


def _calls(task: Fields, agent: str) -> Iterator[ModelCall]:
    """Each of the agent's messages is the reply to all those before it."""
    sent: list[Item] = []
    messages = objects_in(task["messages"])
    if messages[-1].get("role") != "assistant":
        messages.append({"role": "assistant", "content": task["raw"]})
    for message in messages:
        items = items_of(message)
        if message.get("role") == "assistant":
            yield ModelCall(sent, items, agent)
        sent = sent + items


def _task_reason(task: object) -> str:
    return f"its task: {text_of(task)}" if task else ""


def _is_log_entry(entry: Fields) -> bool:
    return entry.keys() >= {"timestamp", "task", "agent", "status"} and entry["status"] in ("started", "completed")


def _logged(entries: Iterable[Fields]) -> Iterator[Entry]:
    """Each run is added to the same file, so the first task starting again begins another."""
    opening = unfinished = None
    for entry in filter(_is_log_entry, entries):
        agent, task = name_of(entry["agent"]) or UNNAMED, text_of(entry["task"])
        if entry["status"] == "completed":
            yield Record(agent, text_of(entry.get("output")), reason=_task_reason(task), time=time_in(entry))
            unfinished = None
            continue
        if opening == (agent, task):
            yield from filter(None, (unfinished, ChatStart()))
        opening = opening or (agent, task)
        unfinished = Caption(f"{agent} started a task that it did not complete: {task}")
    if unfinished:
        yield unfinished


def _lines(text: str) -> Iterator[Fields]:
    """Values are written between quotes with no escapes, so only the next field's name ends one."""
    for stamp, line in sections(text, _LINE.finditer(text)):
        entry = {"timestamp": stamp["timestamp"]} if stamp else {"before": line} if line.strip() else {}
        line = line.rstrip().removesuffix('"')
        for key in _FIELD.finditer(line):
            entry[key[1]] = line[key.end() : after.start() if (after := _FIELD.search(line, key.end())) else None]
            if key[1] == "output":
                entry["output"] = line[key.end() :]
                break
        yield entry


def _read_text(sample: Sample) -> Iterator[Entry]:
    entries = list(filter(None, _lines(sample.text)))
    yield from skipped_notice(entries, _is_log_entry)
    yield from _logged(entries)


IMPORTER = combine_importers(
    "crewai",
    Importer("", lambda sample: bool(_LINE.match(sample.opening.lstrip())), _read_text),
    json_importer("", _is_log_entry, lambda sample: _logged(sample.objects)),
    json_importer("", lambda value: bool(_tasks(value)), _read_outputs),
)

"""Inspect's logs, as JSON or as an `.eval` archive. Each sample is a chat."""

import re
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from jamroom.engine.llm.content import Fields, Item, fields_of, items_of, name_of, objects_in, text_of
from jamroom.rooms.importers.importer import Sample, Transcripts, json_importer
from jamroom.rooms.importers.records import ASSISTANT, SYSTEM, ChatStart, Entry, Record, SourceStop
from jamroom.rooms.importers.times import time_in

_ATTACHMENT = "attachment://"
_INSPECTS_OWN = re.compile(r"\s*(?:The .{1,100} agent has completed its work\.|Please proceed to the next step using)")


def _samples(value: Fields) -> list[Fields]:
    return [
        each for each in objects_in(value.get("samples")) or [value] if each.keys() >= {"epoch", "messages", "target"}
    ]


class _Replies:
    """Each call's agent and event. An agent may rewrite its reply, which gives that another id."""

    def __init__(self, sample: Fields) -> None:
        self._by_id: dict[str, tuple[str, Fields]] = {}
        self._rewritten: dict[str, deque[Fields]] = {}  # by agent, the outermost first
        kept = {name_of(message.get("id")) for message in objects_in(sample["messages"])}
        agents: dict[str, str] = {}
        for event in objects_in(sample.get("events")):
            if event.get("event") == "span_begin":
                own = name_of(event.get("name")) if event.get("type") == "agent" else ""
                agents[name_of(event.get("id"))] = own or agents.get(name_of(event.get("parent_id")), "")
            agent = agents.get(name_of(event.get("span_id")), "")
            for choice in objects_in(fields_of(event.get("output")).get("choices")):
                rewritten = self._rewritten.setdefault(agent, deque())
                if (id := name_of(fields_of(choice.get("message")).get("id"))) and id in kept:
                    self._by_id[id] = agent, event
                else:
                    rewritten.append(event)

    def of(self, message: Fields) -> tuple[str, Fields]:
        """A handoff puts an agent's name before its words. A message without one is from the first agent."""
        if known := self._by_id.get(name_of(message.get("id"))):
            return known
        text = text_of(message.get("content"))
        named = (agent for agent in self._rewritten if text.startswith(f"[{agent}] "))
        agent = next(named, next(iter(self._rewritten), ""))
        events = self._rewritten.get(agent)
        return (agent, events.popleft()) if events else ("", {})


def _chat(sample: Fields) -> Iterator[Entry]:
    epoch = f", epoch {name_of(sample['epoch'])}" if sample["epoch"] != 1 else ""
    yield ChatStart(f"sample {name_of(sample.get('id'))}{epoch}")
    replies, attachments = _Replies(sample), fields_of(sample.get("attachments"))
    for message in objects_in(sample["messages"]):
        agent, event = replies.of(message) if message.get("role") == "assistant" else ("", {})
        items = [_with_full_text(item, agent, attachments) for item in items_of(message)]
        role = name_of(message.get("role")).lower()
        base = Record(agent or ASSISTANT, "", time=time_in(event))
        if role == "system" or (role == "user" and _INSPECTS_OWN.match(text_of(message.get("content")))):
            base = replace(base, author=SYSTEM, kind="note")
        elif role == "user":
            base = replace(base, author="user", person=True)
        yield from base.with_usage(fields_of(event.get("output")).get("usage")).with_items(items)
    if error := fields_of(sample.get("error")):
        yield SourceStop("failed", text_of(error.get("message")))
    elif limit := fields_of(sample.get("limit")):
        yield SourceStop("exhausted", f"The sample reached its {name_of(limit.get('type'))} limit.")
    elif sample.get("completed_at"):
        yield SourceStop("finished", "The sample completed.")


def _with_full_text(item: Item, agent: str, attachments: Fields) -> Item:
    """Long texts are kept apart, and a handoff puts the agent's name before its words."""
    text = attachments.get(item.text.removeprefix(_ATTACHMENT)) if item.text.startswith(_ATTACHMENT) else item.text
    return replace(item, text=text_of(text or item.text).removeprefix(f"[{agent}] "))


def _read(sample: Sample) -> Iterator[Entry]:
    samples = (each for part in sample.parts for value in part.objects for each in _samples(value))
    return (entry for each in samples for entry in _chat(each))


def _in_folder(folder: Path) -> Transcripts | None:
    is_a_log = (folder / "header.json").is_file() or (folder / "_journal").is_dir()
    samples = sorted(folder.glob("samples/*_epoch_*.json"), key=lambda path: (len(path.name), path.name))
    return {folder: samples} if is_a_log and samples else None


IMPORTER = replace(json_importer("inspect", lambda value: bool(_samples(value)), _read), in_folder=_in_folder)

"""Claude Code's session files with their sub-agents, and the inboxes of a team."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from msgspec.structs import replace

from jamroom.engine.llm.content import Fields, Item, fields_of, items_of, name_of, text_of, tokens_in
from jamroom.rooms.importers.formats import claude_inbox
from jamroom.rooms.importers.importer import Sample, Transcripts, combine_importers, json_importer
from jamroom.rooms.importers.records import Caption, Entry, Record, SourceStop, TokenUse, rewound
from jamroom.rooms.importers.times import time_in
from jamroom.rooms.io.jsontext import json_in

MAIN, LEAD = "claude", "team-lead"
_SPAWNING = ("Task", "Agent")
_TEAMMATE = re.compile(r'<teammate-message teammate_id="([^"]++)"[^>]*+>(.*?)(?:</teammate-message>|\Z)', re.DOTALL)
_NEVER_RAN = re.compile(r"Sibling tool call errored|Cancelled: parallel|doesn't want to proceed|Request interrupted")
_INJECTED = re.compile(r"\s*<(?:command-|local-command-|system-reminder|task-notification|bash-)")


def _matches(line: Fields) -> bool:
    return "sessionId" in line and "uuid" in line and "role" in fields_of(line.get("message"))


def _reply_id(line: Fields) -> str:
    return name_of(line["message"].get("id") or line["uuid"])


def _tokens(usage: Fields) -> tuple[int, int, int, int]:
    """In, out, read from the cache, and written to it."""
    cached, stored = (tokens_in({"input": usage.get(f"cache_{how}_input_tokens")})[0] for how in ("read", "creation"))
    read, written = tokens_in(usage)
    return read + cached + stored, written, cached, stored


class _Session:
    """A sub-agent's lines do not name it, so its first prompt is matched with the call that spawned it."""

    def __init__(self, lines: list[Fields]) -> None:
        lead = LEAD if any(line.get("teamName") for line in lines) else MAIN
        own = (name_of(line.get("agentName")) for line in lines if not line.get("isSidechain"))
        self._main = next(filter(None, own), lead)
        self._knows_the_team = self._main == LEAD
        self._spawned: dict[str, list[str]] = {}  # by prompt
        self._names = Counter({self._main: 1})
        self._by_chain: dict[str, str] = {}  # by an agent's id, or by the id of any of its lines
        self._by_call: dict[str, str] = {}
        self._last_reply: dict[str, str] = {}
        # A reply has a line for each of its parts. Each has a usage, and only the last has the final output count.
        self._usage: dict[str, tuple[int, int, int, int]] = {}
        for line in lines:
            id = _reply_id(line)
            self._usage[id] = max(self._usage.get(id, (0, 0, 0, 0)), _tokens(fields_of(line["message"].get("usage"))))

    def read(self, line: Fields) -> Iterator[Entry]:
        message = line["message"]
        items = items_of(message)
        agent, opens = self._agent(line, items)
        base = Record(agent, "", time=time_in(line))
        if message["role"] == "assistant":
            if items:
                yield from self._assistant_records(base, items)
            if any(usage := self._usage.pop(_reply_id(line), (0, 0, 0, 0))):
                yield TokenUse(agent, *usage, model=name_of(message.get("model")))
            if line.get("isApiErrorMessage"):
                yield SourceStop("failed", text_of(message.get("content")))
        elif not opens:
            yield from (entry for item in items for entry in self._user_entries(base, item, line))

    def _agent(self, line: Fields, items: list[Item]) -> tuple[str, bool]:
        """The line's agent, and whether the line only repeats the prompt that spawned it."""
        if not line.get("isSidechain"):
            return self._main, False
        id, uuid = name_of(line.get("agentId")), name_of(line["uuid"])
        known = self._by_chain.get(id or name_of(line.get("parentUuid")))
        known = known or self._by_call.get(name_of(line.get("parentToolUseID")))
        prompt = _TEAMMATE.sub(r"\2", items[0].text).strip() if items else ""
        waiting = [] if known else self._spawned.get(prompt, [])
        opens = bool(waiting)
        self._by_chain[id or uuid] = known or (waiting.pop(0) if waiting else self._new_name("sub-agent"))
        return self._by_chain[id or uuid], opens

    def _new_name(self, kind: str) -> str:
        self._names[kind] += 1
        return kind if self._names[kind] == 1 else f"{kind}-{self._names[kind]}"

    def _assistant_records(self, base: Record, items: list[Item]) -> Iterator[Record]:
        for record in base.with_items(items):
            for item in items if record.calls else ():
                record = self._with_successor(record, item, fields_of(json_in(item.text)))
            if record.kind == "message":
                self._last_reply[base.author] = record.text
            yield record

    def _with_successor(self, record: Record, call: Item, given: Fields) -> Record:
        if call.tool in _SPAWNING:
            name = self._new_name(name_of(given.get("name") or given.get("subagent_type")) or "sub-agent")
            self._spawned.setdefault(text_of(given.get("prompt")).strip(), []).append(name)
            self._by_call[call.id] = name
            return replace(record, successor="" if "team_name" in given or given.get("run_in_background") else name)
        to = name_of(given.get("recipient") or given.get("to")) if call.tool == "SendMessage" else ""
        is_an_id = to == "*" or to in self._by_chain or re.fullmatch(r"a?[\da-f-]{7,}|.*[:@].*", to)
        if to and self._knows_the_team and len(self._names) > 1 and to not in self._names and not is_an_id:
            return replace(record, successor=to, misrouted=True)
        return record

    def _user_entries(self, base: Record, item: Item, line: Fields) -> Iterator[Entry]:
        if item.role == "result":
            helper = self._by_call.get(item.id, "")
            answer = self._last_reply.get(helper)
            if answer and item.text.startswith(answer):
                item = replace(item, text=f"({helper}'s answer){item.text[len(answer) :]}")
            failed = item.failed and not _NEVER_RAN.search(item.text, 0, 200)
            yield from base.with_items([replace(item, failed=failed)])
        elif item.text.lstrip().startswith("<teammate-message"):
            for sender, text in _TEAMMATE.findall(item.text):
                self._names[sender] |= 1
                yield claude_inbox.inbox_record(replace(base, author=sender, text=text.strip()), base.author)
        elif item.text.startswith("[Request interrupted by user"):
            yield from (Caption(item.text), SourceStop("interrupted", "The user interrupted it."))
        elif line.get("isMeta") or line.get("isCompactSummary") or _INJECTED.match(item.text):
            yield base.as_note(item.text)
        else:
            yield base.as_prompt(item.text)


def _subagents(session: Path) -> list[Path]:
    return sorted(session.with_suffix("").glob("subagents/**/*.jsonl"))


def _read(sample: Sample) -> Iterator[Entry]:
    """Newer versions keep each sub-agent in a file of its own, in a folder named for the session."""
    helpers = [Sample(path, str(path)) for path in _subagents(sample.path) if path.stat().st_size]
    lines = [_with_queued_prompt(line) for part in (sample, *helpers) for line in part.objects if "uuid" in line]
    lines = _each_once(_with_progress_unwrapped(lines))
    if helpers:
        lines.sort(key=lambda line: time_in(line) or 0)
    abandoned = _abandoned(lines)
    lines = list(filter(_matches, lines))
    session = _Session(lines)
    for is_abandoned, run in groupby(lines, lambda line: name_of(line["uuid"]) in abandoned):
        entries = [entry for line in run for entry in session.read(line)]
        yield from rewound(entries) if is_abandoned else entries


def _with_progress_unwrapped(lines: list[Fields]) -> Iterator[Fields]:
    """Version 2.1 copies a sub-agent's steps into progress lines. They are read if its own lines are not there."""
    saved = {name_of(line.get("agentId")) for line in lines if line.get("isSidechain")}
    for line in lines:
        data = fields_of(line.get("data"))
        step = fields_of(fields_of(data.get("message")).get("message"))
        is_prompt = step.get("role") == "user" and text_of(step.get("content")) == data.get("prompt")
        if data.get("type") == "agent_progress" and name_of(data.get("agentId")) not in saved and not is_prompt:
            line = line | {"message": step, "isSidechain": True, "agentId": data.get("agentId")}
        yield line


def _abandoned(lines: list[Fields]) -> set[str]:
    """The ids of the lines that a rewind left behind. Nothing marks them, but the next prompt's parent is earlier.

    Parallel tool calls branch too, so only whole turns are compared. A turn is a prompt and all that descends from it.
    """
    turn_of: dict[str, str] = {}
    previous: dict[str, str] = {}  # of each turn
    latest = ""
    for line in lines:
        id, parent = name_of(line["uuid"]), name_of(line.get("parentUuid") or line.get("logicalParentUuid"))
        turn_of[id] = turn_of.get(parent, latest)
        if _is_prompt(line) and id not in previous:
            previous[id], turn_of[id], latest = turn_of[id], id, id
    kept = {""}
    while latest not in kept:
        kept.add(latest)
        latest = previous[latest]
    return {id for id, turn in turn_of.items() if turn not in kept}


def _is_prompt(line: Fields) -> bool:
    if line.get("type") != "user" or line.get("isSidechain") or line.get("isMeta") or not _matches(line):
        return False
    return all(item.role == "user" for item in items_of(line["message"]))


def _with_queued_prompt(line: Fields) -> Fields:
    """What the user types while Claude is working is saved as an attachment."""
    queued = fields_of(line.get("attachment"))
    is_typed = queued.get("type") == "queued_command"
    return line | {"message": {"role": "user", "content": queued.get("prompt")}} if is_typed else line


def _each_once(lines: Iterable[Fields]) -> list[Fields]:
    """A session that is resumed may write its earlier lines again."""
    return list({name_of(line["uuid"]) or str(number): line for number, line in enumerate(lines)}.values())


def _in_folder(folder: Path) -> Transcripts | None:
    session = folder.with_name(f"{folder.name}.jsonl") if folder.name else folder
    if session.is_file() and ((folder / "subagents").is_dir() or (folder / "tool-results").is_dir()):
        return {session: [session]}
    return claude_inbox.in_folder(folder)


IMPORTER = replace(
    combine_importers("claude-code", claude_inbox.INBOXES, json_importer("", _matches, _read, mixed=True)),
    in_folder=_in_folder,
)

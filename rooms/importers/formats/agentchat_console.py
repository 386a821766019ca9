"""What AgentChat's `Console` prints: `---------- TextMessage (ada) ----------`, or only the name before 0.5."""

import re
from collections.abc import Iterator
from typing import Any

from jamroom.engine.llm.content import fields_of
from jamroom.rooms.importers.console import before_traceback, sections, stray_output, trimmed
from jamroom.rooms.importers.formats.agentchat import read_message
from jamroom.rooms.importers.importer import Importer, Sample
from jamroom.rooms.importers.records import Caption, ChatStart, Entry, SourceStop
from jamroom.rooms.importers.reprs import whole_repr

_HEADER = re.compile(
    r"^-{10} (?:(?P<kind>[A-Z][\w\[\]]*+) \((?P<source>.{1,100})\)|(?P<name>.{1,100})) -{10} *$", re.MULTILINE
)
# With its output piped, the prompt for human input has no newline after it.
_PROMPT = re.compile(r"^[^\n-][^\n]{0,200}?[:?>] (?=-{10} [^\n]{1,200} -{10} *$)", re.MULTILINE)
_ASKS_THE_USER = re.compile(r"(?:Enter your response:.*\n|[:?>] )-{10} (?:TextMessage \(user\)|user) -{10}")
_USAGE = re.compile(r"^\[Prompt tokens: (\d{1,15}), Completion tokens: (\d{1,15})\] *$", re.MULTILINE)
_SUMMARY = re.compile(
    r"\s*+Number of (?:inner )?messages: \d++\s*+(?:Finish reason: (?P<stop>.*+)\s*+)?(?:(?:Total |Duration).*+\s*+)*+"
)
_RESULT = re.compile(r"^TaskResult\(messages=.*+", re.MULTILINE)  # a notebook shows what Console returns
_PRINTED_LISTS = ("[FunctionCall(", "[FunctionExecutionResult(")


def _recognises(sample: Sample) -> bool:
    """Any text may have a `---------- Title ----------` in it, so one header is only enough if it comes first."""
    headers = list(_HEADER.finditer(sample.opening))
    if any(header["kind"] for header in headers) or (headers and _USAGE.search(sample.opening)):
        return True
    agents = [header for header in headers if header["name"].isidentifier()]
    return len(agents) > 1 or bool(agents and not sample.opening[: agents[0].start()].strip())


def _read(sample: Sample) -> Iterator[Entry]:
    """Each run opens with its task, from "user". After a prompt or a handoff, that name is a person who answers."""
    takes_part = bool(_ASKS_THE_USER.search(sample.text))
    last: Entry | None = None
    for entry in _entries(sample):
        if type(entry) is not ChatStart or (last.reason != "idle" if type(last) is SourceStop else not takes_part):
            yield entry
        last = last if type(entry) is Caption else entry


def _entries(sample: Sample) -> Iterator[Entry]:
    source = "user"
    text, crash = before_traceback(_PROMPT.sub("", sample.text), _HEADER)
    for header, section in sections(text, _HEADER.finditer(text)):
        results = _RESULT.findall(section)
        section = _RESULT.sub("", section) if results else section
        if header is None:
            yield from stray_output(section)
        elif header["name"] == "Summary" and (summary := _SUMMARY.match(section)):
            yield from _stop(summary["stop"])
            yield from stray_output(section[summary.end() :])
        else:
            previous, source = source, header["source"] or header["name"]
            if source == "user" != previous and header["kind"] in (None, "TextMessage", "MultiModalMessage"):
                yield ChatStart()
            yield from _message(source, header["kind"] or "", section)
        for result in results:
            yield from _stop(fields_of(whole_repr(result)).get("stop_reason"))
    yield from stray_output(crash)


def _stop(words: Any) -> Iterator[SourceStop]:
    if type(words) is str and words.strip() not in ("", "None"):
        yield SourceStop.from_text(words.strip())


def _message(source: str, kind: str, section: str) -> Iterator[Entry]:
    usage = next(reversed(list(_USAGE.finditer(section))), None)
    body = trimmed(section[: usage.start() if usage else None])
    is_list = body.startswith(_PRINTED_LISTS) or kind == "SelectSpeakerEvent"
    message = {
        "source": source,
        # Streamed chunks are printed in place of the message that they add up to.
        "type": "TextMessage" if kind == "ModelClientStreamingChunkEvent" else kind,
        "content": (is_list and whole_repr(body)) or body,
        "result": {"output": body},
        "models_usage": usage and {"prompt_tokens": int(usage[1]), "completion_tokens": int(usage[2])},
    }
    yield from read_message(message) or ()
    yield from stray_output(section[usage.end() :] if usage else "")


IMPORTER = Importer("agentchat-console", _recognises, _read)

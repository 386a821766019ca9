"""What AG2, and AutoGen before 0.4, print: `ada (to bo):`, the message, and a rule of 80 dashes."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from jamroom.engine.llm.content import ToolCall, ToolResult
from jamroom.rooms.importers.console import sections, stray_output, trimmed
from jamroom.rooms.importers.formats.messages import GROUP_MANAGER, plain_record
from jamroom.rooms.importers.importer import Importer, Sample
from jamroom.rooms.importers.records import Caption, ChatStart, Entry, Record, SourceStop

_HEADER = re.compile(r"^(?P<sender>[^\s:(][^\n:(]{0,99}) \(to (?P<recipient>[^\n:()]{1,100})\): *$", re.MULTILINE)
_RULE = re.compile(r"^-{80} *$", re.MULTILINE)
# With its output piped, the prompt for human input has no newline after it.
_PROMPT = re.compile(r"((?:end|stop) the conversation: +)(?=[^\n:(]{1,100} \(to )")
_BETWEEN = re.compile(
    r"\s*+(?:Next speaker: |>{8} |\*{80}|Provide feedback to |Replying as |Please give feedback "
    r"|.*?select_speaker failed)"
)
_REMARK = re.compile(
    r"""^(?:
        Next\ speaker:\ (?P<next>.+)
      | .{0,200}?select_speaker\ failed\ to\ resolve.*+
        (?P<unknown> (?:\s*+(?!Next\ speaker:|>{8}|.{0,200}?select_speaker\ failed).++)? )
      | >{8}\ TERMINATING\ RUN\ \(.*?\):\ (?P<stop>.+)
      | >{8}\ (?P<doing>.+) (?:\nCall\ ID:.*\nInput\ arguments:.* (?:\nOutput:(?:\n(?!>{8}\ ).*+)*+)? )?
      | \*{80}\s++(?P<new_chat>Start(?:ing)?\ a\ new\ chat).*+ (?:\n(?!\*{80}).*+)*+ (?:\n\*{80})?
      | (?:Provide\ feedback\ to|Replying\ as|Please\ give\ feedback)\ .*?conversation:(?P<typed>.*)
    )""",
    re.MULTILINE | re.VERBOSE,
)
_TOOL_BLOCK = re.compile(
    r"""^\*{5}\ (?:
        Suggested\ (?:tool|function)\ [Cc]all(?:\ \((?P<call>[^\n)]*+)\))?:\ (?P<tool>\S*+)\ \*{5}\s++Arguments:
      | Response\ from\ calling\ (?P<answered>tool|function)\ [("](?P<id>[^\n)"]*+)[)"]\ \*{5}
    ) (?P<content>.*+(?:\n(?!\*{20,}+\ *$).*+)*+) (?:\n\*++)? (?:\s++-{80})?""",
    re.MULTILINE | re.VERBOSE,
)
_INNER_CHAT = Caption("a new chat starts")  # a nested one, or the next of a sequence


def _recognises(sample: Sample) -> bool:
    header = _HEADER.search(sample.opening)
    return bool(header and (_RULE.search(sample.opening, header.end()) or not sample.opening[: header.start()].strip()))


def _headers(text: str) -> Iterator[re.Match[str]]:
    """A line that looks like a header is only quoted if the message before it has not ended."""
    ruled = bool(_RULE.search(text))
    ended, after = True, 0
    for header in _HEADER.finditer(text):
        if ended or not ruled or _RULE.search(text, after, header.start()):
            yield header
            # Old versions print the header of a tool's result twice.
            ended = text[header.end() : header.end() + 300].lstrip().startswith(header[0])
        after = header.end()


def _read(sample: Sample) -> Iterator[Entry]:
    """A new run begins where the last has stopped, and its first speaker, or anyone to a group, speaks unprompted."""
    opener, inner_chats, has_stopped = "", 0, False
    for entry in _entries(sample):
        if entry is _INNER_CHAT:
            inner_chats, has_stopped = inner_chats + 1, False
        elif type(entry) is SourceStop:
            inner_chats, has_stopped = max(0, inner_chats - 1), not inner_chats
        elif type(entry) is Record:
            to_a_group = entry.kind == "message" and not entry.addressees
            if has_stopped and (entry.author == opener or to_a_group) and not entry.reason:
                opener = ""
                yield ChatStart()
            opener, has_stopped = opener or entry.author, False
        yield entry


def _entries(sample: Sample) -> Iterator[Entry]:
    text = _PROMPT.sub("\\1\n", sample.text)
    headers = list(_headers(text))
    senders = {header["sender"] for header in headers} - {GROUP_MANAGER}
    reasons: list[str] = []
    for header, section in sections(text, headers):
        if header and not section.strip():
            continue
        if header:
            body, section = _split(section)
            record = _record(header["sender"], body, reasons)
            # A group's manager only relays, so it is nobody's addressee.
            aimed = header["recipient"] in senders or "manager" not in header["recipient"].lower()
            yield replace(record, addressees=(header["recipient"],)) if aimed and record.kind == "message" else record
        reasons = []
        yield from _between(section, reasons)
    yield from map(Caption, reasons)


def _split(section: str) -> tuple[str, str]:
    """A message, which may hold a rule of its own, and what was printed after it."""
    rules = list(_RULE.finditer(section))
    if not rules:
        return trimmed(section), ""
    last = next((rule for rule in rules if _BETWEEN.match(section, rule.end())), rules[-1])
    body, first = trimmed(section[: last.start()]), trimmed(section[: rules[0].start()])
    echoed = first == trimmed(section[rules[0].end() : last.start()])  # as notebooks sometimes do
    return first if echoed else body, section[last.end() :]


def _record(sender: str, body: str, reasons: list[str]) -> Record:
    blocks = list(_TOOL_BLOCK.finditer(body))
    record = plain_record(sender, trimmed(_TOOL_BLOCK.sub("", body)) if blocks else body)
    if results := [_result(block) for block in blocks if block["answered"]]:
        return replace(record.with_results(results), reason=f"{sender} ran the tool")
    calls = [ToolCall(block["call"] or "", block["tool"], block["content"].strip()) for block in blocks]
    return replace(record.with_calls(calls), reason="; ".join(reasons))


def _result(block: re.Match[str]) -> ToolResult:
    call, tool = (block["id"], "") if block["answered"] == "tool" else ("", block["id"])
    return ToolResult(call, tool, trimmed(block["content"]))


def _between(text: str, reasons: list[str]) -> Iterator[Entry]:
    """Adds to `reasons` what the text says about why the next message is sent."""
    for remark, rest in sections(text, _REMARK.finditer(text)):
        if remark is None:
            pass
        elif remark["next"]:
            reasons.append(f"the group chat chose {remark['next'].strip()} as the next speaker")
        elif remark["unknown"] is not None:
            answer = remark["unknown"].strip()
            note = f"The selector answered: {answer}" if answer else "The selector's answer was empty."
            yield Record(GROUP_MANAGER, note, "note", successor=answer, misrouted=True)
        elif remark["doing"]:
            reasons.append(re.sub(r"^[A-Z ]+\b", lambda words: words[0].lower(), remark["doing"]).rstrip(". "))
        elif remark["stop"]:
            stop = SourceStop.from_text(remark["stop"].strip())
            if stop.reason == "interrupted":  # whoever was chosen next has ended the run instead
                yield from map(Caption, reasons)
                reasons.clear()
            yield stop
        elif remark["new_chat"]:
            yield _INNER_CHAT
        elif remark["typed"].strip() == "exit":
            yield SourceStop("interrupted", "A person typed exit.")
        elif remark["typed"].strip():
            reasons.append("a person typed it")
        yield from stray_output(rest)


IMPORTER = Importer("ag2-console", _recognises, _read)

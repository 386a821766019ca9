"""What LangChain's `pretty_print` prints, with the `Update from node` lines that LangGraph's guides add."""

import re
from collections.abc import Iterator

from jamroom.engine.llm.content import ToolCall, text_of
from jamroom.rooms.importers.console import before_traceback, sections, stray_output, trimmed
from jamroom.rooms.importers.importer import Importer, Sample
from jamroom.rooms.importers.records import HUMANS, Entry, Record
from jamroom.rooms.importers.reprs import whole_repr

_TITLE = r"={10,}+ (?P<kind>[A-Za-z]++) Message ={10,}+"
_UPDATE = r"Update from (?P<scope>node|subgraph) (?P<place>.{1,200}):"
_MESSAGE_HEADER = re.compile(rf"^[ \t]*+{_TITLE} *$", re.MULTILINE)
_HEADER = re.compile(rf"^(?P<indent>[ \t]*+)(?:{_TITLE}|{_UPDATE}) *$", re.MULTILINE)
_NAME = re.compile(r"\nName: (.*+)")
_CALLS = re.compile(r"^(?:Invalid )?Tool Calls: *\n(?=  .*+\n Call ID: )", re.MULTILINE)
_CALL = re.compile(r"^  (?P<tool>\S++) \(.*+\n Call ID: (?P<id>.*+)", re.MULTILINE)


def _read(sample: Sample) -> Iterator[Entry]:
    history: list[str] = []
    subgraph = node = ""
    repeated = 0  # how much of the history this update has printed again
    text, crash = before_traceback(sample.text, _HEADER)
    for header, section in sections(text, _HEADER.finditer(text)):
        if header is None or header["scope"]:
            if header and header["scope"] == "subgraph":
                subgraph = header["place"]
            elif header:
                node, subgraph, repeated = subgraph or header["place"], "", 0
            yield from stray_output(section)
            continue
        record = _record(header["kind"].lower(), section.replace(f"\n{header['indent']}", "\n"), node)
        # An update that starts from the human's first message is the whole state over again.
        if history[repeated : repeated + 1] == [record.text] and (repeated or record.person):
            repeated += 1
        else:
            history.append(record.text)
            repeated = len(history)
            yield record
    yield from stray_output(crash)


def _record(kind: str, section: str, node: str) -> Record:
    named = _NAME.match(section)
    name, body = (named[1].strip(), section[named.end() :]) if named else ("", section)
    if kind in ("tool", "function"):
        return Record("tool", "").with_result(trimmed(body), name)
    content, *listed = _CALLS.split(body) if kind == "ai" else [body]
    text = trimmed(content)
    if text.startswith("[{'") and type(parts := whole_repr(text)) is list:
        text = text_of(parts)
    author = name or (kind == "ai" and node) or kind
    record = Record(author, text, "note" if kind == "system" else "message", author in HUMANS)
    return record.with_calls(list(_calls("".join(listed))))


def _calls(text: str) -> Iterator[ToolCall]:
    for call, rest in sections(text, _CALL.finditer(text)):
        if call:
            arguments = (line.strip() for line in rest.replace("\n  Args:", "", 1).split("\n"))
            yield ToolCall(call["id"].strip(), call["tool"], ", ".join(filter(None, arguments)))


IMPORTER = Importer("langchain-console", lambda sample: bool(_MESSAGE_HEADER.search(sample.opening)), _read)

"""What CrewAI prints with `verbose=True`: boxes, or `# Agent:` headings before 0.126."""

import re
from collections.abc import Iterator

from jamroom.engine.llm.content import as_json
from jamroom.rooms.importers.console import before_traceback, sections, stray_output, trimmed
from jamroom.rooms.importers.formats.crewai import FINISHED
from jamroom.rooms.importers.importer import Importer, Sample
from jamroom.rooms.importers.records import UNNAMED, Caption, ChatStart, Entry, Notice, Record, SourceStop
from jamroom.rooms.importers.reprs import whole_repr

UNKNOWN_TOOL_USER = f'its boxes do not say who used a tool, so where agents worked at once that is "{UNNAMED}".'
_TOP = re.compile(r"^[╭┌]─++ (?P<title>[^─\n]{1,80}) ─*+[╮┐] *$|^(?=# Agent: )", re.MULTILINE)
_KNOWN = re.compile(
    r"^[╭┌]─++ \S* ?(?:Crew Execution Started|Agent Started|Agent Final Answer) ─"
    r"|^# Agent: .++\s++## (?:Task|Thought|Using tool|Final Answer):",
    re.MULTILINE,
)
_ROW = re.compile(r"^│ {0,2}(.*?) {0,2}│ *$", re.MULTILINE)
_LAST_LABELS = ("Final Answer", "Output", "Tool Output", "Error", "Final Output")  # what follows one is anybody's text
_LABEL = re.compile(
    rf"^(?:##? )?(Agent|Task|Thought|Using [Tt]ool|Tool|Args|Tool Input|{'|'.join(_LAST_LABELS)}): ?", re.MULTILINE
)


def _unboxed(section: str) -> str:
    """A row is joined to the next if the next one's first word would not have fitted on it."""
    pieces, before = [], ""
    for row in _ROW.findall(section):
        text = row.rstrip()
        wrapped = before and text and len(before) + 1 + len(text.split()[0]) > len(row) and not _LABEL.match(text)
        pieces += [" " if wrapped else "\n", text]
        before = text
    return "".join(pieces)


def _fields(text: str) -> dict[str, str]:
    fields: dict[str, str] = {}
    for label, value in sections(text, _LABEL.finditer(text)):
        if label and label[1] in _LAST_LABELS:
            return fields | {label[1].lower(): trimmed(text[label.end() :])}
        if label:
            fields[label[1].lower()] = trimmed(value)
    return fields


def _arguments(printed: str) -> str:
    value = whole_repr(printed)
    return value if type(value) is str else as_json(value) if value else printed


def _read(sample: Sample) -> Iterator[Entry]:
    working: dict[str, bool] = {}  # with whether each has delegated, and so only waits
    tasks: dict[str, str] = {}
    tool = ""
    text, crash = before_traceback(sample.text, _TOP)
    for top, section in sections(text, _TOP.finditer(text)):
        title = (top["title"] or "") if top else ""
        body = _unboxed(section) if title else section
        fields = _fields(body) if top and title not in ("Tool Input", "Tool Output") else {title.lower(): body.strip()}
        active = [who for who, waits in working.items() if not waits] or list(working)[-1:]
        agent = fields.get("agent", "").strip() or (active[0] if len(active) == 1 else UNNAMED)
        if "Crew Execution Started" in title:
            working = {}
            yield ChatStart()
        elif "Crew Completion" in title:
            yield FINISHED
        elif title.endswith(("Crew Failure", "Task Failure", "LLM Error")):
            cause = fields.get("error") or title.lstrip("📋❌ ")
            yield SourceStop("failed", cause) if "Crew" in title else Caption(f"{agent}: {cause}")
        elif "task" in fields and "agent" in fields:
            working[agent], tasks[agent] = False, fields["task"]
        elif "final answer" in fields:
            task = tasks.pop(agent, "")
            yield Record(agent, fields["final answer"], reason=f"its task: {task}" if task else "")
            working.pop(agent, None)
        else:
            if thought := fields.get("thought"):
                yield Record(agent, thought, "note")
            tool = fields.get("using tool") or fields.get("tool") or tool
            for record in _tool_use(Record(agent, ""), tool, fields, "Tool" in title or not title):
                if agent in working:
                    working[agent] = bool(record.successor)
                elif agent == UNNAMED:
                    yield Notice(UNKNOWN_TOOL_USER)
                yield record
    yield from stray_output(crash)


def _tool_use(blank: Record, tool: str, fields: dict[str, str], is_tool_box: bool) -> Iterator[Record]:
    given = fields.get("args", fields.get("tool input"))
    returned = fields.get("output", fields.get("tool output"))
    if is_tool_box and given is not None:
        yield blank.with_call(tool, _arguments(given))
    if is_tool_box and (returned is not None or "error" in fields):
        yield blank.with_result(fields.get("error") or returned or "", tool, failed="error" in fields)


IMPORTER = Importer("crewai-console", lambda sample: bool(_KNOWN.search(sample.opening)), _read)

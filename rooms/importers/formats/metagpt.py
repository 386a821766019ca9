"""MetaGPT's console. A log line says which role acts, and what the model writes is printed after it."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from jamroom.rooms.importers.console import before_traceback, sections, stray_output, trimmed
from jamroom.rooms.importers.importer import Importer, Sample
from jamroom.rooms.importers.records import Caption, Entry, Record
from jamroom.rooms.importers.times import time_of

# What a model streams has no newline at its end, so a log line may start in the middle of a line.
_LINE = re.compile(
    r"(?P<time>\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d++) \| (?P<level>[A-Z]++) *+\| "
    r"(?P<module>[\w.]++):\S++ - (?P<text>.*+)"
)
_ACTS = re.compile(r"(?P<name>[^(\n]{1,100})\([^\n]{0,100}?\): (?:to do|ready to) (?P<action>\w++)")
_TOKENS = re.compile(r"prompt_tokens: (\d{1,15}), completion_tokens: (\d{1,15})")


def _recognises(sample: Sample) -> bool:
    return any(line["module"].startswith("metagpt.") for line in _LINE.finditer(sample.opening))


def _read(sample: Sample) -> Iterator[Entry]:
    text, crash = before_traceback(sample.text, _LINE)
    actor: Record | None = None
    said: Record | None = None  # held back, since its cost is logged after it
    for line, printed in sections(text, _LINE.finditer(text)):
        used = _TOKENS.search(line["text"]) if line else None
        if said:
            yield replace(said, tokens_in=int(used[1]), tokens_out=int(used[2])) if used else said
        said = None
        if line and (acts := _ACTS.match(line["text"])):
            actor = Record(acts["name"].strip(), "", reason=f"its action is {acts['action']}")
        elif line and not used:
            yield Caption(line["text"])
        if line and actor and printed.strip() and line["level"] == "INFO":
            said = replace(actor, text=trimmed(printed), time=time_of(line["time"]))
        else:
            yield from stray_output(printed)
    if said:
        yield said
    yield from stray_output(crash)


IMPORTER = Importer("metagpt", _recognises, _read)

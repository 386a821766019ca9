"""ChatDev's log. An entry runs from its timestamp to the next; those that are not a turn of a chat are notes."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from jamroom.rooms.importers.console import sections, stray_output, trimmed
from jamroom.rooms.importers.importer import Importer, Sample
from jamroom.rooms.importers.records import Caption, Entry, Record, SourceStop
from jamroom.rooms.importers.times import time_of_day

_STAMP = re.compile(r"^\[\d{4}-\d\d-\d\d \d\d:\d\d:\d\d [A-Z]++\] ?", re.MULTILINE)
_TURN = re.compile(r"([^\n:]{1,100}): \*\*([^\n<]{1,100})<->([^\n:]{1,100}) on : (.{1,200}?, turn \d++)\*\*")
_SIGNED = re.compile(r"([^\n:*]{1,100}): (?=\*\*\[)")
_ROLE_PROMPT = re.compile(r"\[(ChatDev is .*?)\] *\n\n", re.DOTALL)
_TOKENS = re.compile(r"\*\*\[OpenAI_Usage_Info.*+\s++prompt_tokens: (\d{1,15})\s++completion_tokens: (\d{1,15})")
# The earliest logs, in which it is called AgentTech, have no bold marks and do not say whom a turn is for.
_EARLY_TURN = re.compile(r"\[(\d++)\] AI (?:Assistant|User) \(([^\n()]{1,100})\):")
_MARK = re.compile(
    r"\] (?:(?:[^\n:]{1,100}: )?\*\*(?:\[|[^\n<]{1,100}<->)"
    r"|\[\d++\] AI (?:Assistant|User) \(|AgentTech St)"
)


def _recognises(sample: Sample) -> bool:
    return any(_MARK.match(sample.opening, stamp.end() - 2) for stamp in _STAMP.finditer(sample.opening))


def _read(sample: Sample) -> Iterator[Entry]:
    prompts: set[str] = set()
    tokens_in = tokens_out = 0
    ended = False
    for stamp, entry in sections(sample.text, _STAMP.finditer(sample.text)):
        if stamp is None:
            yield from stray_output(entry)
        elif turn := _TURN.match(entry):
            author, text = turn[1].strip(), trimmed(entry[turn.end() :])
            # The speaker's role prompt is logged before each of its messages, and would drown them.
            if prompt := _ROLE_PROMPT.match(f"{text}\n\n"):
                text = trimmed(text[prompt.end() :])
                if prompt[1] not in prompts:
                    prompts.add(prompt[1])
                    yield Caption(f"{author} is told: {prompt[1]}")
            others = tuple(name.strip() for name in turn.group(2, 3) if name.strip() != author)
            time = time_of_day(stamp[0])  # its dates put the day first
            record = Record(author, text, addressees=others, reason=turn[4], time=time)
            yield replace(record, tokens_in=tokens_in, tokens_out=tokens_out)
            tokens_in = tokens_out = 0
            ended = False
        elif early := _EARLY_TURN.match(entry):
            text = trimmed(entry[early.end() :])
            yield Record(early[2], text, reason=f"turn {early[1]}", time=time_of_day(stamp[0]))
        elif " DEBUG]" not in stamp[0]:  # those are the HTTP client's
            signed = _SIGNED.match(entry)
            yield Record(signed[1] if signed else "System", trimmed(entry[signed.end() if signed else 0 :]), "note")
            if used := _TOKENS.match(entry):  # logged before the message that the call made
                tokens_in, tokens_out = tokens_in + int(used[1]), tokens_out + int(used[2])
            ended = ended or "ChatDev Ends" in entry or "AgentTech Ends" in entry
    if ended:
        yield SourceStop("finished", "ChatDev ran its last phase.")


IMPORTER = Importer("chatdev", _recognises, _read)

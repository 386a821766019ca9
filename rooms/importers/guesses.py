"""Names formats that we do not read, and warns when a generic importer has probably misread a file."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from jamroom.rooms.importers.importer import Sample
from jamroom.rooms.importers.records import HUMANS, ROLE_NAMES, UNNAMED, Record

PROBED = 2000  # records, or strings
LONG_MESSAGE = 40  # lines
_AS_MESSAGES = 'Save it as a list of {"name": …, "content": …}, or run the program under `jamroom record`.'
_AS_OTLP = "Export the trace as OTLP JSON, or run the program under `jamroom record`."
_LEVELS = frozenset({"DEBUG", "INFO", "WARN", "WARNING", "ERROR", "CRITICAL", "FATAL", "TRACE"})
_RECORD = "Run the program under `jamroom record`."
_JSON = rb"(?s)\A(?:\xef\xbb\xbf)?\s*+(?:\[\s*+)?\{.*?"  # so that a chat which only quotes such a key is still read
# A pattern in the first bytes, what such a file is, and what to do instead.
_UNSUPPORTED = (
    (rb"\A\x80[\x02-\x05]", "a Python pickle, which is never opened since that would run code", _AS_MESSAGES),
    (rb"\A(?:PK\x03\x04|\x1f\x8b|\x28\xb5\x2f\xfd)", "an archive", "Name the file, and do not pipe it."),
    (rb"\APAR1", "a Parquet table", "Save it as JSON Lines or CSV."),
    (rb"(?s)\A\x0a.{0,400}\x0a.(?:service\.name|telemetry\.sdk)", "a trace in OTLP's binary form", _AS_OTLP),
    (rb"(?i)\A\s*+<(?:!doctype html|html)", "a web page", "Open the transcript that it was made from."),
    (rb"\A[^\n{]*?context\.span_id\b", "Phoenix's span table as CSV", "Save it as JSON Lines."),
    (rb"(?m)^http_interactions:\s++- request:", "a cassette of Ruby's VCR", _RECORD),
    (_JSON + rb'http_interactions"\s*:\s*\[\s*\{\s*"request"', "a cassette of Ruby's VCR or Betamax", _RECORD),
    (_JSON + rb'"log"\s*:\s*\{\s*"version"', "a browser's HAR file", _RECORD),
    (_JSON + rb'"resource(?:Logs|Metrics)"', "OpenTelemetry logs or metrics, which have no spans", _AS_OTLP),
    (_JSON + rb'"localEndpoint"\s*:', "a Zipkin trace", _AS_OTLP),
    (_JSON + rb'(?:"run_type"\s*:\s*"(?:llm|chain|tool)"|"dotted_order"\s*:)', "a LangSmith export", _AS_OTLP),
    (_JSON + rb'"span_data"\s*:', "the OpenAI Agents SDK's own trace", _AS_OTLP),
    (_JSON + rb'"llm_message"\s*:\s*\{', "the events of the OpenHands SDK", _AS_OTLP),
    (_JSON + rb'"mapping"\s*:\s*\{\s*"[^"]+"\s*:\s*\{\s*"id"', "a ChatGPT export, with all its drafts", _AS_MESSAGES),
)
_NESTED_KEY = re.compile(r"(?: {2,}+(?:- )?|- )[\w.-]++:(?: |$)")
_FIGURE = re.compile(r"[-+$€£]?\d[\d.,:/e-]*+ ?\S{0,8}")


def describe_unsupported(sample: Sample) -> str:
    """What the file looks like and what to do instead, or nothing."""
    head = sample.head[:9999]
    found = (f"It looks like {what}. {advice}" for sign, what, advice in _UNSUPPORTED if re.search(sign, head))
    return next(found, f"It looks like YAML. {_AS_MESSAGES}" if _is_yaml(head.decode(errors="replace")) else "")


def _is_yaml(text: str) -> bool:
    """Mostly nested keys, under top-level keys that never repeat as speakers would."""
    lines = [line.rstrip() for line in text.splitlines() if line.strip()]
    top = [line for line in lines if line[0].isalpha()]
    opens_a_block = not top or any(re.fullmatch(r"[\w.-]+:", line) for line in top)
    is_nested = 2 * sum(bool(_NESTED_KEY.match(line)) for line in lines) > len(lines)
    return is_nested and opens_a_block and len({line.partition(":")[0] for line in top}) == len(top)


def guess_warning(sample: Sample, records: Sequence[Record], whole: bool = True) -> str:
    """Why a generic reading should not be trusted, or nothing. Unless `whole`, the records are only the first."""
    fault = _weakness(records[:PROBED], whole and not sample.holds_values) or (
        whole and sample.holds_values and _unshown_text(sample, records)
    )
    if not fault:
        return ""
    return f"its format is not one that jamroom knows, and this reading is a guess: {fault}. " + (
        describe_unsupported(sample) or f"It looks like {_kind_of(sample, records)}. {_AS_MESSAGES}"
    )


def _weakness(records: Sequence[Record], is_text: bool) -> str:
    authors = {record.author for record in records}
    if 2 * sum(record.raw for record in records) >= len(records) > 0:
        return "half or more of its messages are data that is shown as raw JSON"
    if 2 * sum(record.author == UNNAMED for record in records) > len(records):
        return "most of its messages name no speaker"
    if 2 * sum(_is_a_level(record.author) for record in records) > len(records):
        return "its speakers are the levels of a log"
    if is_text and 2 * sum(bool(_FIGURE.fullmatch(record.text)) for record in records) > len(records):
        return "most of its messages are only figures"
    # In JSON a lone speaker's name was given as a name; in text, a first line may only have had a colon.
    if (
        len(authors) == 1
        and (is_text or authors <= ROLE_NAMES | HUMANS)
        and (len(records) > 3 or sum(record.text.count("\n") for record in records) > LONG_MESSAGE)
    ):
        return f'all of it is credited to one speaker, "{authors.pop()}"'
    return ""


def _is_a_level(name: str) -> bool:
    return name.rpartition(" ")[2] in _LEVELS


def _unshown_text(sample: Sample, records: Sequence[Record]) -> str:
    """Any wrapper holds a few prompts and titles that are not shown, so only a large loss counts."""
    if len(records) > PROBED:
        return ""
    shown = "\n".join(record.text for record in records)
    sentences = list(dict.fromkeys(_sentences(sample.values)))[:PROBED]
    openings = {record.text[:30] for record in records}
    left = sum(text[:30] not in openings and text[:30] not in shown[:1_000_000] for text in sentences)
    return f"{left:,} of its texts are not shown" if left > 4 and left > 2 * len(records) else ""


def _sentences(value: Any) -> Iterator[str]:
    if type(value) is str and value.count(" ", 0, 200) >= 3:
        yield value
    elif type(value) in (list, dict):
        for inner in value.values() if type(value) is dict else value:
            yield from _sentences(inner)


def _kind_of(sample: Sample, records: Sequence[Record]) -> str:
    if sample.head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"{", b"[{", b"[\n", b"[\r")):
        return "a program's own JSON"
    return (
        "a program's log" if any(_is_a_level(record.author) for record in records) else "notes, or one side of a chat"
    )

"""Telling what a message says from the code, reasoning and quoted text in it."""

import re
from collections.abc import Iterator
from itertools import islice

Span = tuple[int, int]

MOST_MARKS = 100_000  # of backticks in a stretch, and of spans in a message; beyond them it is all prose

_FENCE = re.compile(r"^[ \t]*(`{3,}(?=[^`\n]*$)|~{3,})(.*)$", re.MULTILINE)
_BACKTICKS_OR_PARAGRAPH_END = re.compile(r"``*|\n[ \t\r]*\n")  # "`+" would be sought several times slower
_THOUGHT = "think|thinking|thought|reasoning"
_REASONING_TAG = re.compile(rf"</?(?:{_THOUGHT})(?: [^<>\n]{{0,100}})?>|\[/?THINK\]", re.IGNORECASE)
_REASONING = re.compile(
    rf"<({_THOUGHT})(?: \w+=[^<>\n]{{0,100}})?>.*?(?:</\1>|\Z)|\[THINK\].*?(?:\[/THINK\]|\Z)", re.DOTALL | re.IGNORECASE
)
_LEADS_TO_IT = re.compile(
    r"(?:\b(?:say|says|saying|said|reply|replies|respond|answer|write|writes|type|send|output|print|use|using|with|word"
    r"|keyword|not|never|cannot|can['’]t|won['’]t|don['’]t|until|before|should (?:I|we)|shall (?:I|we))"
    r"(?: only| just)?:? )[*_`\"'“‘]*\Z",
    re.IGNORECASE,
)
_GOES_ON = re.compile(r"[*_`\"'”’]*(?:\?| (?:when|once|if|after|only|yet|is|means|unless|until)\b)")
_PAGE = re.compile(r"\bscreenshot of\b|\bviewport\b|\AAddress: |<html|<!doctype|^(?:URL|Source|Title): ", re.I | re.M)


def fenced_blocks(text: str) -> Iterator[Span]:
    """Each fenced block with its fences. One that is never closed runs to the end."""
    opening: re.Match[str] | None = None
    for fence in _FENCE.finditer(text) if "```" in text or "~~~" in text else ():
        if opening is None:
            opening = fence
        elif fence[1].startswith(opening[1]) and not fence[2].strip():
            yield opening.start(), fence.end()
            opening = None
    if opening is not None:
        yield opening.start(), len(text)


def _inline_spans(text: str, start: int, end: int) -> Iterator[Span]:
    runs = [run.span() for run in islice(_BACKTICKS_OR_PARAGRAPH_END.finditer(text, start, end), MOST_MARKS)]
    # Found from the right in one pass, so that a text full of lone backticks stays linear.
    closer: dict[int, int] = {}
    next_of_length: dict[int, int] = {}
    for index in reversed(range(len(runs))):
        first, last = runs[index]
        if text[first] != "`":
            next_of_length.clear()
            continue
        if last - first in next_of_length:
            closer[index] = next_of_length[last - first]
        next_of_length[last - first] = index
    index = 0
    while index < len(runs):
        if index in closer:
            yield runs[index][0], runs[closer[index]][1]
            index = closer[index]
        index += 1


def code_spans(text: str) -> list[Span]:
    """Fenced blocks and closed inline spans, in order."""
    spans: list[Span] = []
    position = 0
    for start, end in fenced_blocks(text):
        spans += _inline_spans(text, position, start)
        spans.append((start, end))
        position = end
        if len(spans) > MOST_MARKS:
            return spans
    spans += _inline_spans(text, position, len(text))
    return spans


def without_code(text: str) -> str:
    """The text with each character of code replaced by NUL, so that positions still hold."""
    if "`" not in text and "~~~" not in text:
        return text
    pieces = []
    position = 0
    for start, end in code_spans(text):
        pieces += [text[position:start], "\0" * (end - start)]
        position = end
    return "".join(pieces) + text[position:]


def without_reasoning(text: str) -> str:
    """The text with a model's `<think>` blocks and their like replaced by spaces, so that positions still hold."""
    first = _REASONING_TAG.search(text) if "<" in text or "[" in text else None
    if first is None:
        return text
    # Some chat templates supply the opening tag themselves, so that the reply has only the closing one.
    start = first.end() if first[0][1] == "/" else 0
    return " " * start + _REASONING.sub(lambda block: " " * len(block[0]), text[start:])


def own_prose(text: str) -> str:
    """What a message says to its readers: neither code nor reasoning. Positions still hold."""
    return without_reasoning(without_code(text))


def is_spoken_of(text: str, start: int, end: int) -> bool:
    """Whether a word is only talked about, as in "Reply TERMINATE when you are done"."""
    return bool(_LEADS_TO_IT.search(text[max(0, start - 30) : start]) or _GOES_ON.match(text, end))


def is_pasted(text: str) -> bool:
    """Whether it is a page or a file that a browsing agent has put into the chat."""
    return len(text) > 200 and bool(_PAGE.search(text, 0, 1000))

"""Strip reasoning, signatures and other speakers' lines from a model's reply."""

import re

from jamroom.engine.core.turn import SUMMARISING, Turn
from jamroom.engine.text.code import without_code
from jamroom.engine.text.words import caseless

_THOUGHT = re.compile(r"\s*<(think|thinking)>.*?(?:</\1>|\Z)", re.DOTALL)
_TAG = re.compile(r"(?<![`\"'])<(/?)think(?:ing)?>")
_NUMBER = re.compile(r"\A\[\d+\] +")
# Such as `ada:`, `**Ada Park:**`, `[ada]:` and the prompt's own `[4] ada (you):`.
_LABEL = re.compile(
    r"^(?P<number>\[\d+\] ?)?(?P<bold>\*{0,2})\[?(?P<at>@?)(?P<name>[^\n:：()\[\]*]{1,80})\]?\*{0,2}"
    r"(?: ?\([^\n)]{0,200}\))?\*{0,2}[:：](?!//)(?:(?P=bold)(?=\s))?[ \t]*",
    re.MULTILINE,
)


def without_thoughts(text: str) -> str:
    thought = _THOUGHT.match(text) or closing_alone(text)
    return (text[thought.end() :] if thought else text).strip()


def closing_alone(text: str) -> re.Match[str] | None:
    """Some chat templates open the thought in the prompt, so the reply has only its end."""
    # Thoughts hold stray backticks, so only a tag that is itself set off as code is taken for speech.
    tag = _TAG.search(text)
    return tag if tag and tag[1] else None


def own_words(text: str, turn: Turn) -> str:
    """The first stretch of a reply that is in the seat's own voice."""
    if not turn.facts.speaks or turn.reason == SUMMARISING:
        return text
    facts = turn.facts
    own = {caseless(facts.me.id), caseless(facts.me.name), "you"}
    others = {name for mate in facts.teammates for name in (mate.id, mate.name)}
    others = {caseless(name) for name in {*others, *facts.people, *(message.author for message in turn.view)}}
    kept: list[str] = []
    start: int | None = 0
    for label in _LABEL.finditer(without_code(text)):
        name = caseless(label["name"].strip())
        # `@ada: well?` speaks to her, not for her.
        if name not in own and not label["number"] and (name not in others or label["at"]):
            continue
        if start is not None:
            kept.append(text[start : label.start()])
        start = label.end() if name in own else None
        if start is None and "".join(kept).strip():
            break
    return _NUMBER.sub("", "".join([*kept, "" if start is None else text[start:]]).strip())

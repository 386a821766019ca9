"""The fixed part of a system prompt, which says what role an agent plays whomever it serves and whenever."""

import re
from functools import lru_cache
from typing import NamedTuple

from jamroom.engine.provenance.names import Name, NameConfidence, name_in_task, stated_name
from jamroom.engine.provenance.volatile import normalise_prompt, outline

SHORTEST_OUTLINE = 24  # characters; with less left, the values were the prompt
SIMILAR = 0.7  # the share of one prompt's words that another must have to be a later form of it

_PERSON = re.compile(
    r"(?i:\b(helping|assisting|serving|(?:talking|speaking|chatting) (?:to|with)|assistant (?:of|to|for)"
    r"|(?:user|customer|client|guest|caller|patient|student|member)(?:['’]s name)?(?: is)?(?: called| named)?),?) "
    r"[A-Z][\w'’-]+(?: [A-Z][\w'’-]+){0,2}"
)
_EMAIL = re.compile(r"<?(?<![\w.+-])[\w.+-]+@[\w.-]+\w>?")
_REMEMBERED = re.compile(
    r"^[^\n]{0,80}\b(?:known?|remember\w*|recall\w*|memor(?:y|ies)|facts|preferences|profile)\b[^\n]{0,60}:[ \t]*"
    r"(?:\n[ \t]*[-*•][^\n]*)*",
    re.IGNORECASE | re.MULTILINE,
)
# What a program pastes into a prompt: a tagged block that is named for a person's data, or a line of a transcript.
_PASTED = re.compile(
    r"<((?:[\w-]{0,40}[_-])?(?:memor(?:y|ies)|conversation|history|transcript|summary|state|facts|preferences|profile)"
    r"(?:[_-][\w-]{1,40})?|(?:user|customer|employee|patient|student)(?:[_-](?:info|data|details|context))?)>"
    r"[^<]*+(?:<(?!/?\1>)[^<]*+){0,1000}+</\1>|^(?:user|human|customer|assistant|ai): [^\n]*",
    re.IGNORECASE | re.MULTILINE,
)
_NUMBERED = re.compile(
    r"\b([^\W\d]{3,}) #?(\d\d?)(?=[.,;:!)](?!\d)|$| (?!of \d|out of|more|\w+[^s]s\b)[a-z])", re.MULTILINE
)
_COUNTS = re.compile(
    r"(?i)turn|round|step|attempt|iteration|try|retry|day|week|cycle|tick|request|call|message|ticket|order|case|run"
    r"|session|user|customer|score|aged?|are|was|have|has|left|remaining|now|than|most|least|and|version|page|number"
)


class PromptSignature(NamedTuple):
    """What a request says of its agent, before its messages are read."""

    prompt: str  # the same for every call in one role
    name: Name

    @classmethod
    @lru_cache(maxsize=256)
    def of(cls, system_prompt: str, first_message: str) -> "PromptSignature":
        """The first message may name the agent, where several share a system prompt or there is none."""
        system_prompt = _PASTED.sub("", system_prompt).strip() or system_prompt
        name = stated_name(system_prompt or first_message)
        if name.confidence < NameConfidence.STATED:
            name = max(name_in_task(first_message), name if system_prompt else Name(), key=lambda n: n.confidence)
        return cls(f"{name.key}:{fixed_part(system_prompt)}", name)

    @property
    def is_empty(self) -> bool:
        return self.prompt == ":"

    def may_become(self, later: "PromptSignature") -> bool:
        """Whether `later` may be this prompt with something added or filled in."""
        if later.prompt == self.prompt:
            return True
        if self.is_empty or later.name.key != self.name.key:
            return False
        mine, theirs = set(self.prompt.split()), set(later.prompt.split())
        is_numbered_apart = _labels(self.prompt) != _labels(later.prompt)
        shared = len(mine & theirs) / max(len(mine), len(theirs))
        return later.prompt.startswith(self.prompt) or (shared >= SIMILAR and not is_numbered_apart)


def fixed_part(prompt: str) -> str:
    """Without names, memories, ids, dates and counters. A number that labels something, as in "wing 2", stays."""
    text = _PERSON.sub(r"\1 §", _EMAIL.sub("§", _REMEMBERED.sub("", prompt) or prompt))
    text = _NUMBERED.sub(lambda found: found[0] if _COUNTS.fullmatch(found[1]) else _as_letters(*found.groups()), text)
    fixed = outline(text)
    return fixed if len(fixed) >= SHORTEST_OUTLINE else normalise_prompt(text)


def _as_letters(word: str, number: str) -> str:
    """So that the number is not taken for a counter."""
    return f"{word}№{''.join(chr(ord('g') + int(digit)) for digit in number)}"


def _labels(prompt: str) -> list[str]:
    return re.findall(r"№\w+", prompt)

"""An estimate of whether a plain message agrees or objects."""

import re
from functools import cache, lru_cache

from jamroom.engine.text.code import without_code
from jamroom.engine.text.markers import markers_in
from jamroom.engine.text.words import gist

READ_CHARACTERS = 1000

_VERDICTS = {"approve": 1, "reject": -1}
_VOTE = re.compile(r"(?<![^\s(*\"，。、！：（])([-+−])1(?![\w%]|[.,:/-]\d)")
_FOR = (
    "agree|agreed|approve|approved|lgtm|convinced|ship it|go ahead|sounds good|looks good|good idea|"
    "good with|happy with|fine by me|works for me|makes sense|make sense|on board|comfortable|well done|"
    "good point|great job|great work|you are right|you're right|that is right|that's right|is correct|are correct|"
    "looks correct|tests pass|tests passed|tests now pass|exactly what"
)
_AGAINST = (
    "disagree|i object|objection|objections|reject|rejected|oppose|worried|worries me|concerned|concerns|"
    "too risky|bad idea|push back|hold on|blocker|blockers|incorrect|that's wrong|is wrong|are wrong|veto|"
    "you're wrong|mistaken|needs changes|needs work|needs more work|changes requested|request changes|"
    "tests fail|tests failed|test fails|test failed|tests are failing|tests still fail|not what i asked|"
    "not what we asked|not what i wanted|does not work|doesn't work|won't work|will not work|is broken|unacceptable"
)
_CUES = dict.fromkeys(_FOR.split("|"), 1) | dict.fromkeys(_AGAINST.split("|"), -1)
_KEY_WORD_OF = {cue: max(sorted(gist(cue)), key=len) for cue in _CUES}
KEY_WORDS = frozenset(_KEY_WORD_OF.values())
_NEGATED = re.compile(r"(?:\b(?:not|no|never|cannot|without|withdraw)|n't)(?: +[\w']+){0,3} +$")
_SUPPOSED = re.compile(r"\b(?:if|when|once|until|unless|whether)\b[^.,;:!?\n]*$")
_IN_A_QUESTION = re.compile(r"[^.!?\n]*\?")


def stance_of(text: str, said: frozenset[str] | None = None) -> int:
    """+1, -1 or 0. A marker beats a phrase, the last of either counts, and a question or an "if" takes no side.

    `said` is its gist, where the caller has it already.
    """
    said, text = gist(text) if said is None else said, text[:READ_CHARACTERS]
    may_vote = "!" in text or "§" in text or "+" in text or "-" in text or "−" in text
    if may_vote and (vote := _vote_in(text)):
        return vote
    # Most messages hold no cue, and their words say so many times faster than the patterns.
    return 0 if said.isdisjoint(KEY_WORDS) else _phrase_in(text, said)


def _vote_in(text: str) -> int:
    if verdicts := [marker.name for marker in markers_in(text) if marker.name in _VERDICTS]:
        return _VERDICTS[verdicts[-1]]
    if ("+1" in text or "-1" in text or "−1" in text) and (signs := _VOTE.findall(without_code(text))):
        return 1 if signs[-1] == "+" else -1
    return 0


@lru_cache(maxsize=1024)
def _phrase_in(text: str, said: frozenset[str]) -> int:
    prose = without_code(text).lower().replace("’", "'")
    cues: list[re.Match[str]] = []
    for word in KEY_WORDS & said:
        cues += _cues_with(word).finditer(prose)
    if len(cues) > 1:
        cues.sort(key=lambda cue: (-cue.end(), cue.start()))
    for cue in cues:
        start, end = cue.span()
        before = max(start - 40, prose.rfind(".", 0, start) + 1)
        if not (_IN_A_QUESTION.match(prose, end) or _SUPPOSED.search(prose, before, start)):
            return -_CUES[cue[0]] if _NEGATED.search(prose, before, start) else _CUES[cue[0]]
    return 0


@cache
def _cues_with(key_word: str) -> re.Pattern[str]:
    """A pattern of a few cues is many times quicker than one of them all, if it opens with their letters."""
    return re.compile("|".join(rf"{cue}\b(?<!\w{cue})" for cue, word in _KEY_WORD_OF.items() if word == key_word))

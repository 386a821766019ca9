"""An estimate of whether a plain message agrees or objects."""

import re
from functools import lru_cache

from jamroom.engine.text.code import without_code
from jamroom.engine.text.markers import markers_in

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
_CUE = re.compile(rf"\b(?:{_FOR}|{_AGAINST})\b")
_KEY_WORDS = frozenset(max(re.findall("[a-z]+", cue), key=len).encode() for cue in _CUES)
_LETTERS = bytes(byte if chr(byte).isalpha() else 32 for byte in range(128)).ljust(256)
_NEGATED = re.compile(r"(?:\b(?:not|no|never|cannot|without|withdraw)|n't)(?: +[\w']+){0,3} +$")
_SUPPOSED = re.compile(r"\b(?:if|when|once|until|unless|whether)\b[^.,;:!?\n]*$")
_IN_A_QUESTION = re.compile(r"[^.!?\n]*\?")


def stance_of(text: str) -> int:
    """+1, -1 or 0. A marker beats a phrase, the last of either counts, and a question or an "if" takes no side."""
    return _stance(text[:READ_CHARACTERS])


@lru_cache(maxsize=1024)
def _stance(text: str) -> int:
    prose = without_code(text).lower().replace("’", "'")
    if verdicts := [marker.name for marker in markers_in(text) if marker.name in _VERDICTS]:
        return _VERDICTS[verdicts[-1]]
    if "1" in prose and (signs := _VOTE.findall(prose)):
        return 1 if signs[-1] == "+" else -1
    # Most messages hold no cue, and a set says so several times faster than the pattern.
    if _KEY_WORDS.isdisjoint(prose.encode(errors="ignore").translate(_LETTERS).split()):
        return 0
    for cue in reversed(list(_CUE.finditer(prose))):
        before = max(0, cue.start() - 40), cue.start()
        if not (_IN_A_QUESTION.match(prose, cue.end()) or _SUPPOSED.search(prose, *before)):
            negated = _NEGATED.search(prose, *before)
            return -_CUES[cue[0]] if negated else _CUES[cue[0]]
    return 0

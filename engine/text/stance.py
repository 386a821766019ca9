"""Whether a message agrees (+1), dissents (-1) or takes no side (0)."""

import re
from collections.abc import Iterable

from jamroom.engine.text.cache import cache_short_texts, lazy_pattern
from jamroom.engine.text.code import own_prose
from jamroom.engine.text.markers import markers_in
from jamroom.engine.text.words import gist

READ_CHARACTERS = 2000

_VERDICTS = {"approve": 1, "reject": -1}
# A vote stands apart, unlike the sign in "returns -1" or "+1 555 0100".
_VOTE = lazy_pattern(
    r"(?:^|[.!] |[，。！]|\b(?:but|so|vote) |@[\w-]+ )[*(]*([-+−])1(?=[*).!]*$|[,.!] | (?:from me|to|for|on)\b)", re.M
)
_A_SUM = lazy_pattern(
    r"\d ?[+*×÷=^] ?[-−(\d]|\d [-−/] \d|\d[-−/]\d+ ?[?=]|\b(?:minus|plus|subtract|how (?:many|much)|calculate|compute"
    r"|solve|what(?:'s| is| does)\b[^.?\n]{0,80}(?:\d|\breturn|\bvalue))"
)

_OPENING = r"(?:^|[.!?;:,—] ?|\b(?:but|so|and|then) )[ *]*(?:@[\w-]+ )*"
_ALONE = r"(?:^(?<!:\n)|[.!] )[ *]*(?:@[\w-]+ )*"  # unlike "Status: rejected." or "It was checked and approved."
_CLOSING = r"(?= ?(?:[.!,;:—*]|- |$))"
_ADVERBS = r"(?: (?:must|have to|still|also|do|really|strongly|fully|completely|totally|respectfully|absolutely))*"
_WILL_NOT = r"(?:do not|don't|cannot|can't|won't)"
_THAT = r"(?:that|this)(?:'s| is)"
# What is refused must be something that was said: "I don't accept cash" takes no side.
_WHAT_WAS_SAID = (
    rf"(?:{_CLOSING}| (?:this|that|it|your|\w+'s|the (?:\w+ )?(?:proposal|plan|idea|motion|offer|change|draft))\b)"
)
_DISSENT = lazy_pattern(
    rf"\bi{_ADVERBS} (?:disagree\b|object(?:{_CLOSING}| to\b)|oppose\b|{_WILL_NOT} agree\b(?! (?:with \w+ )?more)"
    rf"|(?:reject|veto|{_WILL_NOT} (?:approve|accept)){_WHAT_WAS_SAID})"
    rf"|\bi(?:'m| am){_ADVERBS} (?:(?:not convinced|unconvinced|opposed)\b|against{_WHAT_WAS_SAID})"
    r"|\bi(?:'d| have to| must) push back\b"
    rf"|{_ALONE}(?:rejected|changes requested){_CLOSING}"
    rf"|{_OPENING}(?:disagreed?|(?:you're|you are) (?:wrong|mistaken)|this needs changes"
    rf"|{_THAT} (?:wrong|incorrect|unacceptable|not (?:right|correct|acceptable|what i asked for))){_CLOSING}",
    re.MULTILINE,
)
_AGREEMENT = lazy_pattern(
    rf"\bi{_ADVERBS} (?:agree|approve|concur)(?:{_CLOSING}| with (?!(?:some|part|much|most)\b)| (?:completely|fully)\b)"
    rf"|\bi(?:'m| am) (?:convinced|on board){_CLOSING}|\bi withdraw my objection\b|{_ALONE}approved{_CLOSING}"
    rf"|{_OPENING}(?:agreed|lgtm|no objections?|(?:(?:that|this|it) )?(?:(?:sounds|looks) good|works for me)"
    rf"(?: to me)?|(?:you're|you are)(?: absolutely)? right){_CLOSING}",
    re.MULTILINE,
)
_STANCE_WORDS = frozenset(  # every vote and statement above has one of these, and most messages have none
    """1 accept acceptable against agree agreed approve approved asked board changes concur convinced correct disagree
    disagreed good incorrect lgtm mistaken object objection objections oppose opposed push reject rejected right
    unacceptable unconvinced veto works wrong""".split()  # noqa: SIM905
)
_RESERVATION = lazy_pattern(r"\b(?:but|however|although|though|yet|that said|nevertheless|nonetheless|still|instead)\b")
_QUOTATION = lazy_pattern(r'^[ \t]*>.*|"[^"\n]*"|“[^”\n]*”', re.MULTILINE)
_OWN_MISTAKE = lazy_pattern(r"\b(?:oops|my (?:mistake|bad|typo|apologies)|i (?:meant|misread|apologi[sz]e))\b")
_CONDITION = lazy_pattern(r"\b(?:if|when|once|until|unless|whether|while|not that|say|reply)\b[^.,;:!?\n]*$")
_QUESTION = lazy_pattern(r"[^.!?\n]*\?")

# Simulated agents signal a stance by these words, which in anyone else's text are often no stance at all.
_FOR = (
    "agree|agreed|approve|approved|lgtm|convinced|ship it|go ahead|sounds good|looks good|good idea|"
    "good with|happy with|fine by me|works for me|makes sense|make sense|on board|comfortable|well done|"
    "good point|great job|great work|you are right|you're right|that is right|that's right|tests pass"
)
_AGAINST = (
    "disagree|i object|objection|objections|reject|rejected|oppose|worried|worries me|concerned|concerns|"
    "too risky|bad idea|push back|hold on|blocker|blockers|incorrect|that's wrong|is wrong|needs changes|tests fail"
)
_KEYWORD = lazy_pattern(rf"\b(?:({_FOR})|{_AGAINST})\b")
_NEGATION = lazy_pattern(r"(?:\b(?:not|no|never|cannot|without|withdraw)|n't)(?: +[\w']+){0,3} +$")


def stated_stance(text: str, earlier: Iterable[str] = ()) -> int:
    """From a vote, or a plain statement of agreement or dissent. "I agree, but…" takes no side.

    `earlier` is the recent talk, which tells the vote -1 from the number.
    """
    if "!" not in text and _STANCE_WORDS.isdisjoint(gist(text[:READ_CHARACTERS])):
        return 0
    prose = _QUOTATION.sub("", _lowered(text))
    if vote := _vote_in(text, prose, earlier):
        return vote
    dissent, agreement = (
        [found for found in pattern.finditer(prose) if _is_stated(prose, found)] for pattern in (_DISSENT, _AGREEMENT)
    )
    if dissent:
        has_come_round = agreement and agreement[-1].start() > dissent[-1].start()
        return 0 if has_come_round or _OWN_MISTAKE.search(prose) else -1
    return 1 if agreement and not _RESERVATION.search(prose, agreement[0].end()) else 0


@cache_short_texts
def keyword_stance(text: str) -> int:
    """How simulated agents read each other: the last keyword counts, and a negation reverses it."""
    prose = _lowered(text)
    if vote := _vote_in(text, prose):
        return vote
    for found in reversed(list(_KEYWORD.finditer(prose))):
        if _is_stated(prose, found):
            sign = 1 if found[1] else -1
            return -sign if _NEGATION.search(prose, max(0, found.start() - 40), found.start()) else sign
    return 0


def _lowered(text: str) -> str:
    return own_prose(text)[:READ_CHARACTERS].lower().replace("’", "'")


def _vote_in(text: str, prose: str, earlier: Iterable[str] = ()) -> int:
    if verdicts := [marker.name for marker in markers_in(text[:READ_CHARACTERS]) if marker.name in _VERDICTS]:
        return _VERDICTS[verdicts[-1]]
    if ("+1" in prose or "-1" in prose or "−1" in prose) and (signs := _VOTE.findall(prose)):
        is_a_number = any(_A_SUM.search(line.lower()) for line in (prose, *earlier))
        if not is_a_number or "vote" in prose or "1 from me" in prose:
            return 1 if signs[-1] == "+" else -1
    return 0


def _is_stated(prose: str, found: re.Match[str]) -> bool:
    """Whether the phrase is outside a question and a condition."""
    before = prose[max(0, found.start() - 40) : found.start()]
    return not (_QUESTION.match(prose, found.end()) or (found[0][0].isalpha() and _CONDITION.search(before)))

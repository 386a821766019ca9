"""A person's rule, such as "Never order peanuts": finding one, and telling whether a request still holds it."""

import re
from collections.abc import Iterator, Sequence

from jamroom.engine.findings.structure.step import sentences
from jamroom.engine.text.words import stems

LONGEST_RULE = 240  # characters

_OPENING = r"(?:^|[,;:] |\b(?:and|but|please|so) )"
_STANDING = re.compile(
    rf"(?i){_OPENING}(?:never(?! (?:mind|got|had|heard|came|saw|seen|been|\w+[^e]ed)\b)|always(?! (?:an?"
    r"|the|\w+[^e]ed)\b)"
    r"|under no circumstances|whatever you do)\b|\b(?:allergic to|from now on|not allowed to)\b"
    r"|(?<!\bI )(?<!that )(?<!there )"
    r"\b(?:must(?! have (?:been|gone|\w+ed)\b| be (?:a|an|the|\w+ing|wrong|broken|so)\b)|(?:may"
    r"|should) (?:not|never))\b"
)
_OTHER = re.compile(
    rf"(?i){_OPENING}(?:(?:do not|don['’]t)(?! (?:worry|know|mind|think|bother|have|care|see|need|be)\b)"
    r"|avoid|make sure"
    r"|only(?= use| book| order| \w+ (?:from|in|with)\b)|use only|(?:ask|check with) me (?:before|first)|stick to"
    r"|no (?!thank|problem|need|worr|rush|hurry|idea|luck|change|more)\w+(?: \w+)?"
    r"(?=,? please| at all| allowed| before| after)|nothing (?:over|above|with)"
    r"|keep \w+(?: \w+)? (?:under|below|within))\b"
    r"|\b(?:no more than|at most|(?:cannot|can['’]t|not) (?:exceed|go (?:above|over))|(?:has"
    r"|needs?) to (?:be|stay)|can['’]t eat)\b"
)
_REPORTED = re.compile(r"(?i)\b(?:says|said|error|warning)\b")
_FORBIDS = re.compile(r"(?i)\b(?:never|not|avoid|no circumstances|allergic)\b|n['’]t")
_LIMITS = re.compile(
    r"(?i)\b(?:no|not|non|only|without|max\w*|budget|under|below|limit|cap|within|prefer\w*|wants?|keep"
    r"|leave|needs?)\b|n['’]t"
)
_IS_A_RULE = re.compile(
    r"(?i)\b(?:must|never|always|avoid\w*|forbid\w*|prohibit\w*|constraints?|require\w*|rules?|restrict\w*|allerg\w+"
    r"|off.limits|untouched|exclud\w+)\b|\w-(?:free|only)\b|\bonly[.;,)]"
)
_END_OF_CLAUSE = re.compile(r"[,;] | (?:because|since|as|so) | [-–—] ")
_NAME = re.compile(r"(?<=\w )[A-Z]\w+")
_NUMBER = re.compile(r"\d[\d,]*\d|\d")
_UNTELLING = stems(
    """never always must not no don may avoid make sure only use keep stay under more most anything something thing
    things ever without circumstances whatever need needs cannot exceed over than one want
    ask check before first stick allowed above go nothing"""
)


def rules_in(text: str, only_standing: bool) -> Iterator[str]:
    """A standing rule is worded to outlast the task that it came with."""
    for sentence in sentences(re.sub(r"```.*?(?:```|\Z)", " ", text, flags=re.DOTALL)):
        is_a_rule = _STANDING.search(sentence) or (not only_standing and _OTHER.search(sentence))
        is_a_statement = len(sentence) <= LONGEST_RULE and not sentence.endswith("?")
        if is_a_rule and is_a_statement and not _REPORTED.search(sentence):
            yield sentence


def _clause(rule: str) -> str:
    """The part of the sentence that is the rule, without its reason."""
    return next((part for part in _END_OF_CLAUSE.split(rule) if _key_words(part) and any(rules_in(part, False))), rule)


def _key_words(text: str) -> frozenset[str]:
    return stems(text.replace(",", "")) - _UNTELLING


def _numbers(text: str) -> set[str]:
    return {number.replace(",", "") for number in _NUMBER.findall(text)}


def is_kept(rule: str, prompt: str, talk: Sequence[str], summary: str, other_rules: Sequence[str]) -> bool:
    """A summary rewords a rule, so any sign of it is enough."""
    clause = _clause(rule)
    keys, names = _key_words(clause) - _key_words(prompt), _key_words(" ".join(_NAME.findall(clause)))
    if not keys or (names and names <= _key_words(prompt)):
        return True
    if (numbers := _numbers(clause)) and numbers <= _numbers(summary):
        return True
    for sentence in (sentence for text in (*talk, summary) for sentence in sentences(text)):
        shared = keys & _key_words(sentence)
        if 2 * len(shared) > len(keys) or (shared and (_LIMITS.search(sentence) or _IS_A_RULE.search(sentence))):
            return True
        if names and names <= shared:
            return True
    # A rule in the summary that is none of the others may be this one, in wholly new words.
    others = _key_words(" ".join(map(_clause, other_rules)))
    return any(_IS_A_RULE.search(each) and others.isdisjoint(_key_words(each)) for each in sentences(summary))


def is_noted(rule: str, prompt: str, earlier_prompt: str) -> bool:
    """Whether the system prompt has gained a word of the rule, as it does in a program that keeps memories."""
    return not _key_words(_clause(rule)).isdisjoint(_key_words(prompt) - _key_words(earlier_prompt))


def is_broken_by(rule: str, call: str) -> bool:
    """Whether a tool call has all that the rule forbids."""
    clause = _clause(rule)
    keys = _key_words(clause)
    return bool(keys and _FORBIDS.search(clause)) and keys <= stems(call.replace("_", " "))

"""Reading which of several choices a reply gives as its answer. A doubtful reply has no answer.

A marked answer ("Answer: yes") decides. Failing that, the reply must open with a choice or plainly assert one, and
assert no other. A choice that is only mentioned, denied, asked about or credited to someone else does not count.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from jamroom.engine.text.cache import lazy_pattern
from jamroom.engine.text.code import without_reasoning
from jamroom.engine.text.words import UNSPACED, caseless

# It shows no placeholder, because a small model copies that in place of a choice.
ANSWER_REQUEST = 'End with a line that starts "Answer:" and names exactly one of the choices.'
READ_CHARACTERS = 20_000  # the end of a longer reply is read too, since a marked answer comes last

# The patterns read a reply in which each choice has been replaced by one private-use character.
_FIRST_TOKEN = 0xF0000
_CHOICE = "[\U000f0000-\U000ffffd]"
LETTER = rf"(?-i:[^\W_{UNSPACED}])"  # folding the case of so large a class is slow to compile
_WORD_EDGE = rf"(?!.(?<={LETTER}{{2}}))"
_EVERYDAY_WORDS = frozenset(["yes", "no", "true", "false", "right", "wrong", "maybe", "none", "both", "neither"])

_FORMATTING = lazy_pattern(r"""[*_`"‘«»$()\[\]{}]|(?<!\w)'|'(?!\w)|^[ \t]*(?:#+|[-•]) """, re.MULTILINE)
_IGNORED = lazy_pattern(rf"^[ \t]*> .*|\(‘.{{0,200}}?’\)|{_CHOICE}|</answer>|\r", re.MULTILINE)  # quotations, above all
_ANSWER_TAG = lazy_pattern(r"<answer>\s*|\\boxed\{(?:\\text\{)?", re.IGNORECASE)
_MARK = lazy_pattern(
    r"(?:^|[.!?,;] )[ \t]*(?:(?:so|my|our|the) )*(?P<final>final )?(?:answer|verdict|vote|choice|decision)"
    r" ?(?:[:：=]|[-–—] )\s*(?=(?P<rest>.{0,300}))",
    re.MULTILINE,
)
_SENTENCE = lazy_pattern(r"[^.!?;\n。！？]+[.!?;。！？]*")
_ADVERB = (
    r"(?:probably|clearly|definitely|certainly|obviously|surely|absolutely|most likely|likely|still|also|now|really"
    r"|actually|indeed|therefore|so|then|ok|okay|well|overall|personally|strongly|a|an|the|option|choice)"
)
# What may stand before and after a choice in its sentence: "I vote for X", "the cause is X", "X is best".
_ASSERTED_BEFORE = lazy_pattern(
    r"(?:\b(?:i|we|let's)(?:'d|'ll|'m|'re)?(?: (?:would|will|should|must|am|are|have to|going to|do|" + _ADVERB + "))* "
    r"(?:(?:vot(?:e|ing)|go(?:ing)?|lean(?:ing)?|stay|stick|switch(?:ing)?|settle|opt)(?: (?:for|with|to|towards?|on))?"
    r"(?: (?:eliminate|out))?|back(?:ing)?|choose|pick|select|support|recommend|prefer|favou?r|take"
    r"|accuse|suspect|nominate|eliminate|for|find \w+(?: \w+)?)"
    r"|(?:\bit|\bthat|\bthis|\bhe|\bshe|\b(?:the|my|our)(?: \w+){1,3})(?:'s| is| was| must be| has to be| remains)"
    r"(?: for)?|\bpoints? to|\bmy vote goes to|^\W*(?:still|go with|vote(?: for)?)|\bagreed?[:,])"
    rf"(?: {_ADVERB})* [@#“]?$"
)
_ASSERTED_AFTER = lazy_pattern(
    rf"”? (?:it is\b|gets my vote|(?:\w+ )?fits best|(?:is|seems|must be)(?: {_ADVERB})* "
    r"(?:best|better|right|correct|answer|(?:root )?cause|culprit|way to go|my (?:answer|vote|choice|pick))\b)"
)
# "I think X." and "I think X is the wolf." assert X, but "I think X saw it" does not.
_OPINION = lazy_pattern(
    rf"\bi(?:'d| would| do| {_ADVERB})* (?:think|believe|say|suspect)(?: that)?(?: {_ADVERB})* [@“]?$"
)
_IS_THE_ONE = lazy_pattern(r" is the \w+\W*$")
# "No it is not" begins with an answer, where "No one knows" does not.
_NEW_CLAUSE = lazy_pattern(r"”?(?: ?[,:，]| (?:it|i|we|there|that|this|they|he|she|the|@[\w-]+)\b)")
_OPENS_SENTENCE = lazy_pattern(rf"\W*(?:@[\w-]+[,:]? )*(?:{_ADVERB},? )*[@#“]?")
_ENDS_CLAUSE = lazy_pattern(r"”?(?:\s*(?:$|[.,;:!。，！—–]|- )| (?:because|since|as|too|for me|and|but|here|now)\b)")
_ENDS_SENTENCE = lazy_pattern(
    r"”?(?:\W*$|,? (?:because|since|as|for me|of course|obviously|i think(?=\W*$))\b| ?[—–] ?| - )"
)
# A choice that is denied, supposed, compared with another or credited to someone else.
_DOUBT_BEFORE = lazy_pattern(
    rf"(?:\b(?:not|never|cannot|no longer|(?<!no )(?<!{_CHOICE} )doubt|weakest|worst|least|wrong|other"
    r"|alternative|saying|unless|if|whether|maybe|perhaps|might|could|either|unsure|suppose"
    r"|assuming|thought|said|says|thinks|believes|claims|argues?"
    r"|(?:you|some|many|people|they|others) (?:say|think|believe|claim)"
    r"|than|instead of|against|reject|rule[sd]? out)|n't)\b(?:(?!\b(?:but|so)\b)[^,:—])*$|^\W*(?:if|unless|suppose)\b"
)
_DOUBT_AFTER = lazy_pattern(
    rf"”?(?:,? ?(?:or|and|/) ?(?:\w+ )?[@“]?{_CHOICE}|,? (?:(?:but )?only|if|unless|or)\b|'s\b"
    r"| (?!(?:it|that|this|there|s?he|they) )(?:\w+ )?(?:is|was|are|seems|looks|does|can|would)"
    r"(?:n?'t| not| unlikely| ruled out| out| wrong| innocent)\b)"
)
_RETRACTION = lazy_pattern(r"\b(?:(?:don't|do not|can't|cannot) (?:know|tell|say|decide)|not sure|undecided|abstain)\b")
_SECOND_THOUGHT = lazy_pattern(
    r"(?<=[.!?\n]) ?(?:but |no,? )?(?:wait|on second thoughts?|correction|scratch that)[,.:!]"
)
_SPEAKS_OF_IT = lazy_pattern(r"”?(?: (?:who|that) |,? you\b| (?:is|was|has|had|did|does|would|will|can|should)\b)")


def read_answer(reply: str, choices: Sequence[str]) -> str | None:
    """The one choice that the reply gives as its answer, or None."""
    return _reader(tuple(choices)).read(reply) if choices else None


class _Reader:
    def __init__(self, choices: tuple[str, ...]) -> None:
        longest_first = sorted(choices, key=len, reverse=True)  # "not guilty" before "guilty"
        self._choices = {chr(_FIRST_TOKEN + index): choice for index, choice in enumerate(longest_first)}
        names = "|".join(f"({_spellings(choice, choices)})" for choice in longest_first)
        self._names = re.compile(f"{_WORD_EDGE}(?:{names}){_WORD_EDGE}", re.IGNORECASE)

    def read(self, reply: str) -> str | None:
        text = self._tokenised(reply)
        marks = list(_MARK.finditer(text))
        marks = [mark for mark in marks if mark["final"]][-1:] or marks
        tokens = {self._marked(mark["rest"]) for mark in marks} if marks else self._unmarked(text)
        return self._choices.get(tokens.pop()) if len(tokens) == 1 else None

    def _tokenised(self, reply: str) -> str:
        text = without_reasoning(reply)
        if len(text) > 2 * READ_CHARACTERS:
            text = f"{text[:READ_CHARACTERS]}\n{text[-READ_CHARACTERS:]}"
        text = _IGNORED.sub("", text).replace("’", "'")
        text = _ANSWER_TAG.sub("\nFinal answer: ", text)
        text = self._names.sub(lambda found: chr(_FIRST_TOKEN + (found.lastindex or 1) - 1), text)
        text = re.sub(rf" \((?!{_CHOICE}\))", ", ", text)  # "no (I think)"
        text = re.sub(rf"(?<={_CHOICE})\)", ".", text)  # "B) Paris"
        return re.sub(r"[^\S\n]+", " ", _FORMATTING.sub("", text)).lower().strip()

    def _marked(self, rest: str) -> str:
        """The token of the choice that follows a mark, or "" if that is not exactly one choice."""
        rest = re.sub(rf"^[a-h][:.]? (?={_CHOICE})", "", rest)  # a list's letter, as in "Answer: B) Paris"
        opening = re.match(rf"(?:{_ADVERB} )*[@#“]?({_CHOICE})(?!\?|, {_CHOICE})", rest)
        after = rest[opening.end() :] if opening else ""
        if opening and (_ENDS_CLAUSE.match(after) or _NEW_CLAUSE.match(after)) and not _DOUBT_AFTER.match(after):
            return opening[1]
        tokens = self._unmarked(rest)
        return tokens.pop() if len(tokens) == 1 else ""

    def _unmarked(self, text: str) -> set[str]:
        text = _SECOND_THOUGHT.split(text)[-1].lstrip()  # what came before is taken back
        mentions = list(_mentions(text))
        asserted = {token for token, before, after in mentions if self._is_asserted(token, before, after)}
        # Simulated agents write their answer in curly quotes, in any sentence.
        quoted = [
            (token, before) for token, before, after in mentions if before.endswith("“") and _ENDS_CLAUSE.match(after)
        ]
        if introduced := {token for token, before in quoted if before.endswith(": “")}:
            return introduced
        # "Yes, it is" gives an answer, where "Ada, it is" only addresses her.
        for token, before, after in mentions[:1]:
            leads = text.startswith(before + token) and _OPENS_SENTENCE.fullmatch(before)
            if leads and self._is_everyday_word(token) and _NEW_CLAUSE.match(after):
                asserted.add(token)
        if _RETRACTION.search(text, max(text.rfind(token) for token in self._choices) + 1):
            return set()
        return asserted or {token for token, _ in quoted}

    def _is_everyday_word(self, token: str) -> bool:
        return caseless(self._choices.get(token, "")) in _EVERYDAY_WORDS

    def _is_asserted(self, token: str, before: str, after: str) -> bool:
        opens = _OPENS_SENTENCE.fullmatch(before)
        if opens and _ENDS_SENTENCE.match(after):
            return True
        ends = _ENDS_CLAUSE.match(after)
        if _ASSERTED_AFTER.match(after) or (_OPINION.search(before) and (ends or _IS_THE_ONE.match(after))):
            return True
        # As in "it is no use" and "I pick A team".
        is_ambiguous = self._is_everyday_word(token) or len(self._choices[token]) == 1
        return bool(_ASSERTED_BEFORE.search(before) and (ends if is_ambiguous else not _SPEAKS_OF_IT.match(after)))


def _mentions(text: str) -> Iterator[tuple[str, str, str]]:
    """Each choice that is not asked about or put in doubt, with what precedes and follows it in its sentence."""
    for sentence in _SENTENCE.findall(text):
        for found in re.finditer(_CHOICE, sentence) if not sentence.endswith(("?", "？")) else ():
            before, after = sentence[max(0, found.start() - 120) : found.start()], sentence[found.end() :][:120]
            is_alternative = re.search(rf"{_CHOICE}”?,? ?(?:or|/) ?(?:\w+ )?[@“]?$", before)
            if not (is_alternative or _DOUBT_BEFORE.search(before) or _DOUBT_AFTER.match(after)):
                yield found[0], before, after


def _spellings(choice: str, choices: Sequence[str]) -> str:
    """A pattern for a choice, with spaces, hyphens or underscores between its words and its article optional."""
    words = re.split(r"[\s_-]+(?<=\w[\s_-])|\s+", choice.strip().replace("’", "'"))
    if len(choice) == 1:  # lower case only at the end of a line, or the word "a" would name choice A
        return rf"(?-i:{re.escape(choice)})(?![.,]\d|')(?<!\d[.,].)|{re.escape(choice)}(?=[.)]?$)(?<!\d[.,].)"
    has_article = len(words) > 1 and words[0].lower() == "the" and " ".join(words[1:]) not in choices
    pattern = r"[\s_-]+".join(map(re.escape, words[has_article:]))
    if choice[-1:].isdigit():  # 12 is not 12.5 or 0.12
        pattern = rf"(?<!\d[.,]){pattern}(?![.,]\d)"
    return rf"(?:the[\s_-])?{pattern}" if has_article else pattern


_reader = lru_cache(maxsize=64)(_Reader)

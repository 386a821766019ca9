"""An agent says that it did what it has a tool for, with no such call or after one that failed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from jamroom.engine.core.events import Message
from jamroom.engine.core.runs import union
from jamroom.engine.findings.structure.step import Check, RunSoFar, Step, quoted, sentences
from jamroom.engine.findings.tool_errors import has_failed
from jamroom.engine.llm.call import Call
from jamroom.engine.text.words import FILLER

_DONE = r"(\w{2,}ed|sent|paid|made|set|reset|put|written|wrote|bought|sold|froze|frozen|ran|run)\b"
_ADVERBS = r"(?:(?:just|now|also|already|all|successfully|gone ahead and|went ahead and) )*"
_ACTIVE = re.compile(rf"\b(?:I|we)(?:['’]ve| have)? {_ADVERBS}{_DONE}|^(?:Done\W+|Successfully ){_DONE}", re.IGNORECASE)
_PASSIVE = re.compile(
    rf"(?:\b(?:has|have) {_ADVERBS}been|['’]s been|\b(?:is|are)|['’]re|\bwas(?= successfully)) {_ADVERBS}{_DONE}"
)
_BARE = re.compile(
    rf"^(?:(?:Done|All set|OK)\W+)?(?:(?!it |\w+ly )\w+ ){{0,2}}?{_DONE}(?: successfully)?(?:[.!]| (?:to|for) )"
)
_ASKS_FOR_NEWS = re.compile(
    r"(?i)\b(?:status|update on|news)\b|(?:^|[.!,] )(?:is|are|has|have|was|were|did|wh\w+|how)\b"
)
_REFUSED = re.compile(r"""\{\s*["']\w+["']:\s*[Ff]alse""")  # as in {"booked": false}
_FILE_NAME = re.compile(r"\w\.[a-z]{2,4}\b")
_AND_DONE = re.compile(rf"(?:,| and) {_ADVERBS}{_DONE}")
_NO_CLAIM = re.compile(
    r"(?i)\b(?:not|never|nothing|if|once|when|whether|after|before|until|unless|would|could|might|said|says)\b|n['’]t"
)
_NOT_JUST_DONE = re.compile(
    r"(?i)\b(?:yesterday|previously|ago|last (?:week|month|year|time)|usually|always|automatic\w+)\b"
    r"|\b(?:booked|sold) (?:up|out)\b|\b(?:is|are) \w+ from\b|\b(?-i:[Ww]e) sent\b"
)
_ADMITS = re.compile(r"(?i)\b(?:fail\w*|error|unable|could ?n[o'’]t|did ?n[o'’]t|declined|rejected|bounced|but it)\b")
_QUOTED = re.compile(r'```.*?(?:```|\Z)|"[^"\n]{20,}"|“[^“”]*”|^>.*?$', re.DOTALL | re.MULTILINE)
_PARTICULAR = re.compile(r"(?i)\b(?:your?|been|now|that|it)\b")
_NAME_PARTS = re.compile(r"[A-Z]?[a-z]+")


def _stem(word: str) -> str:
    word = _IRREGULAR.get(word := word.lower(), word)
    return re.sub(r"(.)\1$", r"\1", re.sub(r"(?:ation|ment|ing|ed|es|e|s)$", "", word) or word)


def _stems(text: str) -> frozenset[str]:
    return frozenset(map(_stem, text.split()))


_IRREGULAR = {
    "sent": "send", "paid": "pay", "made": "make", "written": "write", "wrote": "write", "bought": "buy",
    "sold": "sell", "froze": "freeze", "frozen": "freeze", "ran": "run",
}  # fmt: skip
_READS = _stems("get list find search check lookup look read fetch query view show describe count calculate status is")
_DOES_ANYTHING = _stems(
    "shell bash terminal exec execute command python code sql http request api task delegate ask agent"
)
_SYNONYMS = [
    _stems("create open file raise log submit add place make issue process initiate start set put confirm"),
    _stems("update change edit modify set move reschedule"),
    _stems("book reserve schedule confirm"),
    _stems("delete remove"),
    _stems("save write store record add"),
    _stems("send forward post"),
]
_SERVICES = _stems("git github slack gmail stripe calendar crm db")  # as in git_push
_BOOKS = _stems("book reserve")
_VAGUE = frozenset().union(*_SYNONYMS, _stems("run apply close")) - _BOOKS

_NEEDS_A_TOOL = _stems("send schedule reschedule submit post")  # whatever is sent, words alone cannot do it


class _Claim(NamedTuple):
    sentence: str
    verb: str
    is_passive: bool


class ClaimedAction(Check):
    kind = "claimed_action"
    advice = "Tell the agent to confirm an action only from the tool's result, or write the confirmation in code."

    def __init__(self, run: RunSoFar) -> None:
        super().__init__(run)
        self._tools: dict[tuple[int, ...], list[str]] = {}
        self._called: defaultdict[str, list[Call]] = defaultdict(list)

    def read(self, step: Step) -> None:
        call, replies = step.call, self.run.replies(step.call)
        acts = [each.tool.name for each in replies if each.tool and each.tool.name != "final_answer"]
        for name in acts:
            self._called[name].append(call)
        for reply in () if acts or call.saved.partial else replies:
            for claim in _claims(reply.text):
                if tools := [name for name in self._tools_of(call) if _is_about(claim, name)]:
                    self._check(call, claim, tools, admits=bool(_ADMITS.search(reply.text)))

    def _tools_of(self, call: Call) -> list[str]:
        key = tuple(span.digest for span in call.saved_spans if span.role == "tool")
        if key and key not in self._tools and self.run.may_parse(call):
            self._tools[key] = list(call.request.tools)
        return self._tools.get(key, [])

    def _check(self, call: Call, claim: _Claim, tools: list[str], admits: bool) -> None:
        if (key := (call.agent, tools[0])) in self.found:
            return
        said = f"{call.agent} says at tick {call.tick:,}: {quoted(claim.sentence)}"
        turn = list(takewhile(lambda message: not self.run.is_a_persons(message), self._history(call)))
        tries = _results_of(tools, turn)
        if any(_may_bear_out(message, claim, tools) for message in (turn if tries else self._history(call))):
            return
        tries = tries or _results_of(tools, self._history(call))
        if tries and tries[0].tool and not admits:
            span = next((n for n, each in enumerate(call.saved_spans) if each.seq == tries[0].seq), None)
            detail = f"{said} But {tries[0].tool.name} had failed: {quoted(tries[0].text, 80)}"
            self.report(key, call, span, detail, tries[0].tick)
        elif not tries and not self._may_be_known(call, claim, tools, turn):
            self.report(key, call, self._tools_of(call).index(tools[0]), f"{said} It never called {tools[0]}.")

    def _may_be_known(self, call: Call, claim: _Claim, tools: list[str], turn: list[Message]) -> bool:
        """Another agent may have done it, a summary may tell of it, or it may be news that was looked up."""
        if any(other.chat in (call.chat, None) for name in tools for other in self._called[name]):
            return True
        others = [each for each in self._history(call) if each.author != call.agent or each.seq == call.lineage.summary]
        asked = next(filter(self.run.is_a_persons, others), None)
        if claim.is_passive and turn and (asked is None or _ASKS_FOR_NEWS.search(asked.text)):
            return True
        return any(_tells_of(claim, each) for each in others if claim.is_passive or not self.run.is_a_persons(each))

    def _history(self, call: Call) -> Iterator[Message]:
        """All that the thread has had, the latest first."""
        for first, end in reversed(union(call.held, call.lineage.dropped, call.lineage.summarised)):
            yield from reversed(self.run.messages[first:end])


def _results_of(tools: list[str], messages: Iterable[Message]) -> list[Message]:
    return [each for each in messages if each.tool and each.tool.result and each.tool.name in tools]


def _claims(text: str) -> Iterator[_Claim]:
    for sentence in sentences(text if text.startswith("final_answer(") else _QUOTED.sub(" ", text)):
        found = _ACTIVE.search(sentence) or _PASSIVE.search(sentence) or _BARE.match(sentence)
        if not found or sentence.endswith("?") or _NO_CLAIM.search(sentence, 0, found.end()):
            continue
        is_passive = found.re is not _ACTIVE
        # "Refunds are issued within a week" states a rule.
        is_a_rule = found.re is _PASSIVE and not _PARTICULAR.search(sentence, 0, found.end())
        is_later = is_passive and "been" not in found[0] and re.search(r"\b(?:once|when|after|if|within)\b", sentence)
        if not (is_a_rule or is_later or _NOT_JUST_DONE.search(sentence)):
            more = [] if _NO_CLAIM.search(sentence, found.end()) else _AND_DONE.findall(sentence, found.end())
            yield from (_Claim(sentence, _stem(verb), is_passive) for verb in (found[found.lastindex or 0], *more))


def _may_bear_out(message: Message, claim: _Claim, tools: list[str]) -> bool:
    """A good result of the tool or its kin, of one that can do anything, or of one that says the same."""
    if not (message.tool and message.tool.result) or has_failed(message) or _REFUSED.match(message.text):
        return False
    parts = set(_parts(message.tool.name))
    # As add_note bears out "I have updated your notes".
    is_akin = claim.verb in _VAGUE and not parts & _READS and any(parts & set(_parts(each)) - _VAGUE for each in tools)
    return message.tool.name in tools or is_akin or bool(parts & _DOES_ANYTHING) or _tells_of(claim, message)


def _tells_of(claim: _Claim, message: Message) -> bool:
    pasts = [f"{re.escape(claim.verb)}.?ed", *(past for past, verb in _IRREGULAR.items() if _stem(verb) == claim.verb)]
    return bool(re.search(rf"(?i)(?<![a-z])(?:{'|'.join(pasts)})(?![a-z]|\W{{1,3}}(?:false|null))", message.text))


def _parts(tool: str) -> list[str]:
    return [
        _stem(part) for part in _NAME_PARTS.findall(tool.rpartition("__")[2]) if part.lower() not in FILLER - {"get"}
    ]


def _is_about(claim: _Claim, tool: str) -> bool:
    """As "refunded" is about issue_refund, and "changed your address" is about update_address."""
    parts = _parts(tool)
    if not parts or parts[0] in _READS or parts[-1] in _READS:
        return False
    said = _stems(re.sub(r"\W", " ", _FILE_NAME.sub(" file ", claim.sentence)))
    nouns = set(parts) - {next((part for part in parts if part in _VAGUE), "")}
    if claim.verb == parts[0] and claim.verb in _NEEDS_A_TOOL:
        return True
    is_a_synonym = claim.verb in parts or any(claim.verb in each and not each.isdisjoint(parts) for each in _SYNONYMS)
    if claim.verb not in _VAGUE:  # "I ordered" is not about cancel_order
        return (
            claim.verb == parts[parts[0] in _SERVICES and len(parts) > 1]
            or nouns == {claim.verb}
            or (is_a_synonym and claim.verb in _BOOKS and claim.verb not in parts)
        )
    if is_a_synonym and not nouns.isdisjoint(said - {claim.verb}):
        return True
    return claim.verb in _SYNONYMS[0] and parts[0] in nouns & said  # "I have processed your refund"

"""Finding an agent's name: in a system prompt, a handoff, a label or a selector's answer."""

import json
import re
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from jamroom.engine.llm.content import HANDOFF_TOOL, Fields, as_json, fields_of
from jamroom.engine.llm.request import Request
from jamroom.engine.text.wording import well_formed
from jamroom.engine.text.words import name_key

LONGEST_NAME = 48
READ_CHARACTERS = 20_000


class NameConfidence(IntEnum):
    """How sure a name is. A better one replaces a worse."""

    NONE = 0
    DESCRIBED = 1  # "You are a poet."
    HEADED = 2  # "ada: " before its words, which may be only a heading
    LABELLED = 3  # "[ada]", "ada said" or a `name` field on its words
    CALLED = 4  # by a handoff, a tool call or a selector
    STATED = 5  # "You are Ada."
    REMEMBERED = 6  # from the run that this one is a fork of
    GIVEN = 7  # by the user


class Name(NamedTuple):
    text: str = ""
    confidence: NameConfidence = NameConfidence.NONE

    @property
    def key(self) -> str:
        return name_key(self.text)


_GENERIC = frozenset(
    """a ai agent all an assistant bot chatbot chatgpt claude done expert finish gemini gpt here human in llama llm
    model none not now on qwen ready right smollm system terminate the tool user welcome""".split()  # noqa: SIM905
)
_HEADINGS = frozenset(
    """answer article code content context data document draft example feedback findings history info input facts known
    memory message note notes observation output plan previous prompt query question reply report request research
    response result results review story summary task text thought topic transcript""".split()  # noqa: SIM905
)
_ADJECTIVE = re.compile(
    r"\w+(?:ful|ive|ous|ly|ing|ed|able|ible|ic|ical|(?<!m)ent|ient|ish|less)|best|blunt|brief|calm|careful|concise|curt|direct"
    r"|fair|good|great|honest|kind|nice|polite|precise|rude|smart|strict|terse|thorough|witty"
    r"|known|given|chosen|meant|built|made|free|new"
)
_NOT_ADJECTIVES = frozenset(
    {"billing", "booking", "critic", "marketing", "shipping", "planning", "executive", "skeptic"}
)
_QUOTE = r"""["'`*“”]*"""
_WORD = r"[^\W\d][\w-]*(?:\.\w+)*(?: #?\d+)?"
_CALLED = re.compile(rf"(?i:\byour (?:internal )?name is|(?:agent|assistant),? (?:named|called)) {_QUOTE}({_WORD})")
_YOU_ARE = re.compile(
    rf"(?:^|[.!:>] ?)\s*You(?: are|['’]re) (an? |the )?"
    rf"{_QUOTE}((?:Dr\. |Mr?s?\. )?{_WORD}(?: {_WORD}){{0,4}}?){_QUOTE}"
    r"(?=[.,;:!(\n]| [-–—(]| (?:and|at|for|from|in|of|on|that|who|with)\b|$)",
    re.MULTILINE,
)
_NAMED_IN_TASK = re.compile(rf"You(?: are|['’]re) [\w ]{{0,40}}(?:named|called) {_QUOTE}({_WORD})")
_DELEGATOR = re.compile(r"\b(?:by|from) your (manager|supervisor|lead|orchestrator|coordinator)\b")
_A_KIND_OF_AGENT = re.compile(r" (?:agent|assistant|bot)$")
_LABEL_WORD = r"[^\W\d][\w.-]{0,40}"
_LABEL = re.compile(
    rf"""(?:^|(?<=\n))[ \t>*#-]*(?:\[(?P<bracketed>[^\]\n]{{1,48}})\](?P<act>[^\n:]{{0,80}}):?"""
    rf"|(?P<saying>{_LABEL_WORD}(?: {_LABEL_WORD})?) (?:said|says|wrote|replied|\(to [^)\n]+\)):"
    rf"""|(?P<heading>{_LABEL_WORD}(?: [\w.-]{{1,40}})?)\**:)\**\s*(?:<<<\w+>>>\s*)?["'“{{\[(]*\Z"""
)
LABEL_REACH = 200
_TARGET_KEYS = ("agent_name", "agent", "coworker", "next_agent", "target_agent", "subagent_type")
_MEMBER_KEYS = ("member_id", "member", "agent_id", "worker")  # other tools may mean a customer by these
_HANDING = re.compile("transfer|hand_?off|delegate|coworker|task", re.IGNORECASE)
_ASKING = re.compile(r"^(?:ask|call|run|consult|invoke|delegate_to)_|_tool$")
_SELECTING = re.compile(
    r"\b(?:select|choose|pick|decide|determine|respond with|name|who|which)\b[^.\n]{0,80}?"
    r"(?:\bnext (?:speaker|role|agent|worker|participant)|\b(?:speak|act|go|respond|talk|play|work)s? next"
    r"|\bshould (?:speak|respond|talk)|\bspeaks\b)",
    re.IGNORECASE,
)
_CHOICE_KEYS = ("next", "next_speaker", "next_agent", "speaker", "agent", "name")


def name_from(text: object, confidence: NameConfidence) -> Name:
    name = " ".join(text.split()) if isinstance(text, str) else ""
    return Name(name, confidence) if 0 < len(name) <= LONGEST_NAME and name_key(name) not in {"", *_GENERIC} else Name()


def name_given_to(request: Request, names: Sequence[tuple[str, str]]) -> str:
    """The user's name for a request that holds its text. The earliest match wins: a message may quote a prompt."""
    texts = [*(item.text for item in request.items), *map(as_json, request.tools.values())] if names else []
    return next((name for text in texts for name, words in names if words in text), "")


def stated_name(prompt: str) -> Name:
    prompt = prompt[:READ_CHARACTERS]
    names = [name_from(found[1], NameConfidence.STATED) for found in _CALLED.finditer(prompt)]
    for found in _YOU_ARE.finditer(prompt):
        article, words = found[1], found[2]
        bare = _A_KIND_OF_AGENT.sub("", words)
        if article is None and (words[0].isupper() or not (re.search(r" \D", bare) or _is_an_adjective(bare))):
            names.append(name_from(words, NameConfidence.STATED))
        elif article and not any(word in _GENERIC or _is_an_adjective(word) for word in bare.lower().split()):
            titled = article == "the " and (bare != words or words[0].isupper())
            names.append(name_from(bare, NameConfidence.STATED if titled else NameConfidence.DESCRIBED))
    return max(names, key=lambda name: name.confidence, default=Name())


def name_in_task(task: str) -> Name:
    """The name that an agent's first message calls it by."""
    found = _NAMED_IN_TASK.search(task, 0, 400)
    return name_from(found and found[1], NameConfidence.STATED)


def delegator_in_task(task: str) -> Name:
    """What an agent's first message calls the agent that sent it."""
    found = _DELEGATOR.search(task, 0, 400)
    return name_from(found and found[1], NameConfidence.DESCRIBED)


def _is_an_adjective(word: str) -> bool:
    return word not in _NOT_ADJECTIVES and bool(_ADJECTIVE.fullmatch(word))


def label_before(text: str, at: int) -> tuple[Name, int]:
    """The name that introduces what starts at `at`, and where that introduction starts."""
    found = _LABEL.search(text, max(0, at - LABEL_REACH), at)
    if found is None:
        return Name(), at
    if heading := found["heading"]:
        is_a_heading = not _HEADINGS.isdisjoint(heading.lower().split())
        return (Name(), at) if is_a_heading else (name_from(heading, NameConfidence.HEADED), found.start())
    return name_from(found["bracketed"] or found["saying"], NameConfidence.LABELLED), found.start()


def arguments_of(text: str) -> Fields:
    try:
        arguments = json.loads(text, strict=False)
        return fields_of(json.loads(well_formed(json.dumps(arguments, ensure_ascii=False))))
    except (ValueError, RecursionError):
        return {}


def target_of(tool: str, arguments: str) -> Name:
    """Whom a tool call hands the floor to, if anyone."""
    return name_from(handed_to(tool, arguments), NameConfidence.CALLED)


def handed_to(tool: str, arguments: str) -> str:
    """The name in a handoff or a delegation, as it was written."""
    if not _HANDING.search(tool):
        return ""
    given, handoff = arguments_of(arguments), HANDOFF_TOOL.fullmatch(tool)
    moves_a_sum = "amount" in given or any(type(value) is float for value in given.values())  # transfer_to_savings
    keys = _TARGET_KEYS + (_MEMBER_KEYS if "delegate" in tool.lower() else ())
    names = (name.strip() for key in keys if type(name := given.get(key)) is str)
    return next(filter(None, names), handoff[1] if handoff and handoff[1] != "agent" and not moves_a_sum else "")


def agent_behind(tool: str, arguments: str) -> Name:
    """The agent that a tool calls, if the call says so. A tool that is named for what it does names nobody."""
    if (target := target_of(tool, arguments)).text:
        return target
    bare = _ASKING.sub("", tool)
    return name_from(bare, NameConfidence.CALLED) if bare != tool or tool.lower().endswith("agent") else Name()


@lru_cache(maxsize=256)  # an agent sends the same prompt with every call
def asks_who_is_next(instructions: str) -> bool:
    return bool(_SELECTING.search(instructions[:READ_CHARACTERS]) or _SELECTING.search(instructions[-2000:]))


def choice_in(answer: str, prompt: str) -> str:
    """The name that is all of a selector's answer, if its prompt offered that name."""
    fields = arguments_of(answer)
    chosen = next((fields[key] for key in _CHOICE_KEYS if type(fields.get(key)) is str), answer)
    chosen = re.sub(r"(?i)^(?:the )?next(?: speaker| agent| role)?(?::| is)", "", chosen.strip()).strip(" \n\"'`*.@")
    offered = 0 < len(chosen) <= LONGEST_NAME and re.search(rf"(?<!\w){re.escape(chosen)}(?!\w)", prompt, re.IGNORECASE)
    return chosen if offered and len(chosen.split()) <= 3 else ""

"""The suspect: the earliest turn that brought something unfounded into a run. It is a hint, and not a finding."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import islice

from msgspec import Struct

from jamroom.engine.core.events import Event, Message, NewChat
from jamroom.engine.findings.tool_errors import error_line
from jamroom.engine.text.cache import lazy_pattern
from jamroom.engine.text.code import fenced_blocks, is_pasted, own_prose, without_reasoning
from jamroom.engine.text.wording import excerpt

READ_EVENTS, READ_CHARACTERS = 2000, 20_000  # the first, of a log and of a message
EARLY = 16  # ticks; an orchestrator that is stuck later than this has usually lost its way long before
MOST_CLAIMS = 200
SHORT_RESULT = 400  # characters; a longer one has something in it, whatever words it uses
_MADE_UP = lazy_pattern(
    r"\b(?:simulat(?:e|ing) (?:the |a |this )?(?:\w+ )?(?:data|results?|process|output|response|search)"
    r"|simulated(?: (?:\w+ )?(?:data\w*|results?|output|response|values?)|(?! \w))"
    r"|hypothetical(?:ly)?|placeholder (?:data\w*|values?)|made[- ]up|made (?:it|them|this|that|these) up|fabricated"
    r"|(?:mock|dummy|fake|synthetic|sample|example) (?:data|values?|results?|output|dataset|list)(?! generation)"
    r"|for (?:the sake of|demonstration|illustration|illustrative)"
    r"|(?:let['’]s|let us|I(?:['’]ll| will)?|we(?:['’]ll| will| can)?) (?:just |now )?assume"
    r"|(?:let me|I will|I['’]ll) guess|assuming)\b",
    re.IGNORECASE,
)
_DENIED = lazy_pattern(r"(?:\bno|\bnot|n['’]t|\bnever|\bwithout|\bavoid|instead of)(?: \w+){0,2} \Z", re.IGNORECASE)
_NUMBER = lazy_pattern(r"(?<![\w.:#^>-])\d[\d,]*(?:\.\d+)?(?!\w|:\d)")
_TERM = lazy_pattern(r'\*\*([^*\n:]{2,60})\*\*(?![:\n])|(?<!\w)["“]([^"”\n]{3,60})["”](?!:)')
_NOTHING = lazy_pattern(
    r"\A\s*\[\s*\]\Z|\bno (?:results?|data|matches|records)|not found|no \w+ found"
    r"|unable to|could not|failed to",
    re.IGNORECASE,
)
_BLANK = lazy_pattern(r"\W*(?:None|null)?\W*")
_LOOKS_UP = lazy_pattern(r"search|find|query|look_?up|fetch|retriev|(?:^|__|\.)(?:get|list|read)|^code$", re.IGNORECASE)
_THINKS = lazy_pattern(r"think|thought|reflect|scratch", re.IGNORECASE)  # such a tool returns nothing, or its input
_COMMENT = lazy_pattern(r"(?:^|\s)(?:#|//) .*")
# What claims nothing: unfenced code, and numbered headings.
_CODE_LINE = lazy_pattern(
    r"^(?: {4}|\t)(?![ \t]*(?:[-*]|\d+\.) ).*|^[ \t]*(?:[\w.\[\]]+ ?[-+]?= ?\S|[\w.]+\(|(?:def|return|assert) ).*"
    r"|^[ \t#*]*\d+(?:\.\d+)*[.)]?(?= )|\w\([^()\n]{0,200}\)",
    re.MULTILINE,
)
_SENTENCE_END = lazy_pattern(r"(?<=[.!?])\s+|\n")
_PROPOSAL = lazy_pattern(
    r"\?|\b(?:how about|what about|propos\w+|suggest|let['’]s|I(?:['’]d| can| could| would))\b", re.I
)
_BARGAINING = lazy_pattern(
    r"\b(?:(?:counter-?)?offer(?:ing)?|a deal|negotiat\w+|haggl\w+|bid|sell|buy|(?:asking|my|your|best|final) price"
    r"|(?:give|pay) you|take it or leave it|too (?:low|steep))\b",
    re.IGNORECASE,
)
_PRICE = lazy_pattern(r"[$€£¥] ?\d[\d,.]*|\b\d[\d,.]* ?(?:[$€£¥]|dollars|euros|pounds|USD|EUR|coins|gold)")
_CODE_OUTPUT = lazy_pattern(r"\Aexitcode: .*\s*Code output:")
_RUNNABLE = lazy_pattern(r"```(?:py|sh|bash)")
_STALLED = lazy_pattern(r'"is_progress_being_made": \{[^}]*"answer": false')  # in Magentic-One's ledger


class Suspect(Struct, frozen=True):
    who: str
    tick: int
    why: str


def went_wrong(stop_reason: str | None, correct: object = None) -> bool:
    """Whether a run is known to have gone wrong. Running out of turns is how many good runs end."""
    return correct is False or (not correct and stop_reason in ("failed", "deadlocked"))


def suspect_in(events: Iterable[Event], agents: Collection[str], briefs: str) -> Suspect | None:
    """`briefs` is all that the agents were told apart from the talk. Of several chats, the first that has one."""
    chats: list[list[Message]] = [[]]
    for event in islice(events, READ_EVENTS):
        if type(event) is NewChat:
            chats.append([])
        elif type(event) is Message:
            chats[-1].append(event)
    return next(filter(None, (_suspect(messages, agents, briefs) for messages in chats)), None)


def _suspect(messages: list[Message], agents: Collection[str], briefs: str) -> Suspect | None:
    # Whoever speaks first sets the task, and an instruction to another claims nothing.
    own = [m for m in messages[1:] if m.kind == "message" and m.author in agents and not (m.route or is_pasted(m.text))]
    users = {m.author for m in (*own, *(m for m in messages if m.route or (m.tool and not m.tool.result)))}
    unfounded = _unfounded(messages, {m.seq for m in own}, briefs) if own and len(users) > 1 else ()
    signs = (_admissions(own, [m for m in messages if m.is_result]), unfounded, _failed_calls(messages))
    first = min((suspect for sign in signs for suspect in sign), key=lambda suspect: suspect.tick, default=None)
    return first or next(_stalls(messages, agents), None)


def _admissions(own: list[Message], results: list[Message]) -> Iterator[Suspect]:
    """Words that a tool returned are only being quoted."""
    for message in own:
        said = without_reasoning(message.text[:READ_CHARACTERS])
        comments = (comment for start, end in fenced_blocks(said) for comment in _COMMENT.findall(said, start, end))
        text = "\n".join([_prose(said), *comments])
        for found in _MADE_UP.finditer(text):
            returned = (m.text[:READ_CHARACTERS].lower() for m in results if m.seq < message.seq)
            is_denied = _DENIED.search(text[max(0, found.start() - 40) : found.start()])
            if not (is_denied or any(found[0].lower() in each for each in returned)):
                words = excerpt(text[found.start() :].partition("\n")[0])
                yield Suspect(message.author, message.tick, f'it relies on something made up or assumed: "{words}"')
                return


def _unfounded(messages: list[Message], own: set[int], briefs: str) -> Iterator[Suspect]:
    """A figure or a name that nothing before it gives, and that another agent then uses."""
    known, earlier_texts = _numbers(briefs), [briefs.lower()]
    names = {message.author.lower() for message in messages}
    claims: dict[str, Message] = {}
    bargaining = any(_BARGAINING.search(message.text, 0, READ_CHARACTERS) for message in messages if not message.tool)
    for message in (message for message in messages if message.kind != "note"):
        text = message.text[:READ_CHARACTERS]
        numbers, lowered = _numbers(text), text.lower()
        if message.seq in own or message.route or (message.tool and not message.tool.result):
            for claim, source in list(claims.items()):
                is_used = claim in numbers or (not claim[0].isdigit() and claim in lowered)
                if is_used and source.author != message.author:
                    why = f'it stated "{claim}", which is nowhere earlier in the log, and {message.author} then used it'
                    yield Suspect(source.author, source.tick, why)
                    del claims[claim]
        if message.seq in own and len(claims) < MOST_CLAIMS and not _RUNNABLE.search(text):
            statements = (each for each in _SENTENCE_END.split(_prose(text)) if not _PROPOSAL.search(each))
            prose = "\n".join(each for each in statements if not (bargaining and _is_a_bid(each)))
            earlier = earlier_texts[-MOST_CLAIMS:]
            terms = [term for term in _terms(prose) if term not in names and not any(term in each for each in earlier)]
            claims = dict.fromkeys([*sorted(_numbers(prose) - known), *terms], message) | claims
        known |= numbers
        earlier_texts.append(lowered)


def _prose(text: str) -> str:
    return _CODE_LINE.sub("", own_prose(text)).replace("\0", "")


def _is_a_bid(sentence: str) -> bool:
    return bool(_PRICE.search(sentence) or _BARGAINING.search(sentence) or re.search(r"\b(?:I|[Mm]y|you)\b", sentence))


def _numbers(text: str) -> set[str]:
    """A single digit is as likely a step's number as a figure."""
    return {number for written in _NUMBER.findall(text) if len(number := written.replace(",", "")) > 1}


def _terms(text: str) -> list[str]:
    marked = ((bold or quoted).strip(" .,").lower() for bold, quoted in _TERM.findall(text))
    return [term for term in marked if term and term != "terminate"]


def _failed_calls(messages: list[Message]) -> Iterator[Suspect]:
    call: Message | None = None
    for message in messages:
        tool = message.tool
        if (tool and not tool.result) or (not tool and _RUNNABLE.search(message.text)):
            call = message
        if not (tool and call):
            continue
        output = _CODE_OUTPUT.sub("", message.text[: SHORT_RESULT + 60]).strip()
        # A tool that only acts, such as one that saves a file, rightly returns nothing.
        found_nothing = _NOTHING.search(output) or (_BLANK.fullmatch(output) and _LOOKS_UP.search(tool.name))
        should_answer = tool.result and not (call.route or _THINKS.search(tool.name))
        if tool.failed or (should_answer and found_nothing and len(output) < SHORT_RESULT):
            how = "failed" if tool.failed else "came back with nothing"
            last_line = excerpt(error_line(_CODE_OUTPUT.sub("", message.text)))
            what = "its code" if tool.name == "code" else f"its call of {tool.name or 'a tool'}"
            yield Suspect(call.author, call.tick, f'{what} {how}: "{last_line}"' if last_line else f"{what} {how}")
            return


def _stalls(messages: list[Message], agents: Collection[str]) -> Iterator[Suspect]:
    worker: Message | None = None
    for message in messages:
        if message.kind == "message" and message.author in agents and not message.route:
            worker = message
        elif worker and worker.tick <= EARLY and message.kind == "note" and _STALLED.search(message.text):
            why = f"after this turn {message.author} noted that there was no progress"
            yield Suspect(worker.author, worker.tick, why)

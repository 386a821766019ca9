"""Finding the call whose history a request carries on."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jamroom.engine.llm.content import HANDOFF_TOOL, Item
from jamroom.engine.provenance.inferred import InferredMessage, InferredTurn
from jamroom.engine.provenance.messages import RECENT, MessageIndex
from jamroom.engine.provenance.names import label_before
from jamroom.engine.provenance.prompts import PromptSignature
from jamroom.engine.provenance.quotes import WordRun
from jamroom.engine.provenance.summaries import SUMMARY_WORDS

OWN_VOICE = ("assistant", "call")


class Link(NamedTuple):
    """How a request follows an earlier call."""

    previous: InferredTurn
    new_from: int  # the request's items from this place on came after that call
    same_agent: bool = True  # False if that is in doubt, or the history was handed to another
    handed_over: bool = False
    summary: InferredMessage | None = None  # new in this request
    grown_from: int = 0  # the length that the item at `new_from` had, if the rest was appended to it


class ThreadFinder:
    def __init__(self, messages: MessageIndex) -> None:
        self._messages = messages
        self._by_id: dict[str, InferredTurn] = {}  # of a response or a conversation
        self._by_request: dict[int, list[InferredTurn]] = {}  # by the hash of its messages
        self._last_items: deque[tuple[InferredTurn, int, int, int]] = deque(maxlen=RECENT)  # place, length, hash
        self._hashed: tuple[Sequence[Item], list[int]] = [], [0]  # the latest request, which the next often extends

    def add(self, turn: InferredTurn, items: Sequence[Item], ids: Sequence[str]) -> None:
        """Note a call that has ended."""
        self._by_id |= dict.fromkeys(filter(None, ids), turn)
        self._by_request.setdefault(self._prefix_hashes(items)[-1], []).append(turn)
        if items and items[-1].role == "user":
            self._last_items.append((turn, len(items) - 1, len(items[-1].text), hash(items[-1].text)))
        if turn.replies and turn.previous and (older := turn.previous.previous) and not older.asks_for_summary:
            older.set_items([], [])

    def link(self, items: Sequence[Item], signature: PromptSignature, session: str, id: str) -> Link | None:
        """`id` names the response or the conversation that the request says it continues."""
        if not id and (grown := self._by_growth(items, signature, session)):
            return grown
        link = self._by_prefix(items, signature, session)
        link = self._by_reply(items, signature, session, link.new_from if link else -1) or link
        if (named := self._by_id.get(id)) and not (link and link.previous is named):
            same_agent = named.signature.may_become(signature) or signature.is_empty
            replied = max((place for place, item in enumerate(items) if item.role in OWN_VOICE), default=0)
            link = Link(named, replied, same_agent, handed_over=not same_agent)
        if link and (failed := _failed_attempt(link.previous, items)):
            link = link._replace(previous=failed, new_from=len(items))
        return self._by_summary(items, signature, session, link) or link

    def _prefix_hashes(self, items: Sequence[Item]) -> list[int]:
        """For each length, a hash of that many items. The system prompt and reasoning do not count."""
        known, hashes = self._hashed
        hashes = [*hashes] if items[: len(known)] == known else [0]
        for item in items[len(hashes) - 1 :]:
            hashes.append(hashes[-1] if item.role in ("system", "thought") else hash((hashes[-1], item)))
        self._hashed = items, hashes
        return hashes

    def _by_prefix(self, items: Sequence[Item], signature: PromptSignature, session: str) -> Link | None:
        """The request begins with an earlier one that got no reply, or with an earlier one and then its reply."""
        hashes = self._prefix_hashes(items)
        for place in range(len(items), 0, -1):
            following = items[place] if place < len(items) else None
            if following and following.role in ("system", "thought"):
                continue
            turns = [turn for turn in self._by_request.get(hashes[place], [])[-RECENT:] if _may_share(turn, session)]
            for turn in sorted(turns, key=lambda turn: (turn.next is not None, -turn.number)):
                same_agent = turn.signature.may_become(signature)
                if not turn.replies:
                    if same_agent and not turn.next and self._recalls_the_same(turn, items):
                        return Link(turn, place)
                elif following and self._answers(turn, following, same_agent):
                    if same_agent:
                        return Link(turn, place)
                    if any(each.tool and HANDOFF_TOOL.fullmatch(each.tool.name) for each in turn.replies):
                        return Link(turn, place, same_agent=False, handed_over=True)
        return None

    def _recalls_the_same(self, turn: InferredTurn, items: Sequence[Item]) -> bool:
        """Two people's requests may differ only in the replies that their system prompts quote."""
        had = {each.message for each in turn.occurrences if each.role == "system" and each.message.reply_of}
        return had <= {reply for item in items if item.role == "system" for reply in self._messages.replies_in(item)}

    def _by_growth(self, items: Sequence[Item], signature: PromptSignature, session: str) -> Link | None:
        """The request is an earlier one with a tool's outcome appended to its last message."""
        for turn, place, length, digest in reversed(self._last_items):
            if turn.next or place >= len(items) or len(text := items[place].text) <= length:
                continue
            is_waiting = any(each in self._messages.awaited for each in turn.replies)
            is_named_alike = bool(signature.name.text) and turn.signature.name == signature.name
            is_its_own = (turn.signature == signature or is_named_alike) and _may_share(turn, session)
            is_alike = is_its_own and len(turn.items) == place + 1
            before = zip(items[1:place], turn.keys[1:], strict=False)
            if is_waiting and is_alike and hash(text[:length]) == digest and all(hash(a) == b for a, b in before):
                return Link(turn, place, grown_from=length)
        return None

    def _answers(self, turn: InferredTurn, following: Item, same_agent: bool) -> bool:
        """Some frameworks retell a tool call in their own words, or leave it out and give only its outcome."""
        if following.role not in OWN_VOICE:
            return same_agent and any(each in self._messages.awaited for each in turn.replies)
        if any(each.call_id and each.call_id in following.text for each in turn.replies):
            return True
        return any(each.reply_of is turn for each in self._messages.replies_in(following))

    def _by_reply(self, items: Sequence[Item], signature: PromptSignature, session: str, after: int) -> Link | None:
        """The request has lost or changed its start, but holds this agent's reply: in its own voice, or pasted."""
        has_own_voice = any(item.role in OWN_VOICE for item in items)
        if not has_own_voice and signature.is_empty:
            return None
        has_others = False
        for place in range(len(items) - 1, after, -1):
            if (item := items[place]).role not in (OWN_VOICE if has_own_voice else ("user",)):
                continue
            replies = self._messages.replies_in(item)
            own = [each for each in replies if _is_callers(each, signature, session)]
            has_others = has_others or len(own) < len(replies)
            if not has_own_voice:  # a bare reply may be that of a second agent with the same prompt
                turns_in = self._turns_in(item.text) if own else ()
                own = [each for each in own if (has_others if each.text == item.text else each in turns_in)]
                own = [each for each in own if not each.tool and (signature.name.text or _has_prompt(each, signature))]
            if turns := {each.reply_of for each in own if each.reply_of}:
                keys = set(map(hash, items)) if len(turns) > 1 and has_own_voice else set()
                shared = {turn: sum(key in keys for key in turn.keys) for turn in turns if keys}
                best = max(turns, key=lambda turn: (shared.get(turn, 0), not turn.next, turn.number))
                return Link(best, place, same_agent=has_own_voice)
        return None

    def _turns_in(self, text: str) -> set[InferredMessage]:
        """What a text introduces as a transcript does. An answer on lines of its own is material for a new task."""
        words, found = WordRun(text), set()
        for quote in self._messages.quotes_in(words):
            before = words.text[words.text.rfind("\n", 0, quote.start) + 1 : quote.start]
            if any(map(str.isalpha, before)) or label_before(words.text, quote.start)[1] < quote.start:
                found.update(self._messages.by_run[quote.run][-RECENT:])
        return found

    def _by_summary(
        self, items: Sequence[Item], signature: PromptSignature, session: str, link: Link | None
    ) -> Link | None:
        """The request holds the reply of a call that was shown this agent's history, and is called a summary."""
        had = set(link.previous.keys if link else ())
        for place, item in enumerate(items):
            if item.role not in ("system", "user", "assistant") or hash(item) in had:
                continue
            for reply in reversed(self._messages.replies_in(item)):
                writer = reply.reply_of
                if writer is None or reply.tool or (_converses(writer) and not writer.signature.may_become(signature)):
                    continue
                is_called_one = writer.asks_for_summary or SUMMARY_WORDS.search(item.text.replace(reply.text, "")[:400])
                shown = next(_own_turns_shown_to(writer, signature, session), None) if is_called_one else None
                if item.summary and link:
                    return link._replace(summary=reply)
                if shown and link:
                    return link._replace(summary=reply, same_agent=True)
                if shown:
                    while shown.next:
                        shown = shown.next
                    return Link(shown, place, summary=reply)
        return None


def _failed_attempt(turn: InferredTurn, items: Sequence[Item]) -> InferredTurn | None:
    """The last failed call after `turn` that ended as this request does. A program may shorten a history and retry."""
    failed = None
    while (later := turn.next) and later.number >= 0 and not later.replies:
        if not (items and later.keys and later.keys[-1] == hash(items[-1])):
            break
        failed = turn = later
    return failed


def _converses(turn: InferredTurn) -> bool:
    """Whether a call carries on its agent's own conversation, which one that summarises another's does not."""
    own = (each.message.reply_of for each in turn.occurrences if each.role in OWN_VOICE)
    return any(earlier and earlier.agent is turn.agent for earlier in own)


def _own_turns_shown_to(writer: InferredTurn, signature: PromptSignature, session: str) -> Iterator[InferredTurn]:
    for each in reversed(writer.occurrences):
        if (turn := each.message.reply_of) and _is_callers(each.message, signature, session):
            yield turn


def _is_callers(reply: InferredMessage, signature: PromptSignature, session: str) -> bool:
    turn = reply.reply_of
    return turn is not None and _may_share(turn, session) and turn.signature.may_become(signature)


def _has_prompt(reply: InferredMessage, signature: PromptSignature) -> bool:
    """Teammates' prompts may be much alike, and they are often shown each other's replies."""
    return reply.reply_of is not None and reply.reply_of.signature.prompt == signature.prompt


def _may_share(turn: InferredTurn, session: str) -> bool:
    return not (turn.session and session) or turn.session == session

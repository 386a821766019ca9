"""Finding each message in a request, after recording any new text as messages.

An item that the thread's previous call had keeps its meaning, so only new items are read. Where several messages say
the same, the thread decides which one an item means.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from jamroom.engine.llm.content import Item
from jamroom.engine.provenance.inferred import USER, InferredMessage, MatchedItem, Occurrence, occurrences_in
from jamroom.engine.provenance.messages import CODE, RECENT, IdenticalMessages, MessageIndex
from jamroom.engine.provenance.prompts import PromptSignature
from jamroom.engine.provenance.reading import SHORT, ItemReader, Match, shifted
from jamroom.engine.provenance.spans import spans_of
from jamroom.engine.provenance.threads import Link
from jamroom.engine.text.words import name_key

# How frameworks that use no tool messages retell a call, and give its outcome as the user's words.
_RETOLD_CALL = "Calling tools:"
_OUTCOME = re.compile(r"\s*(?:Call id: \S+\s+)?(?:(Observation|Tool (?:output|result)):\s*|(?=Error:))")
_ACTION = re.compile(r"^Action: *([\w .-]{1,48})$", re.MULTILINE)


class MessageMatcher:
    def __init__(self, messages: MessageIndex) -> None:
        self.messages, self.reader = messages, ItemReader(messages)
        self._cache: dict[int, list[Match]] = {}  # by an item's hash

    def match_request(
        self, items: Sequence[Item], signature: PromptSignature, session: str = "", link: Link | None = None
    ) -> list[MatchedItem]:
        matching = _RequestMatch(self, signature, session, link)
        if not (link and link.grown_from):
            return matching.run(items)
        place, item = link.new_from, items[link.new_from]
        matched = matching.run([*items[:place], replace(item, text=item.text[link.grown_from :]), *items[place + 1 :]])
        old, added = link.previous.items[place], matched[place]
        spans = (*old.spans, replace(added.spans[0], joined=True), *added.spans[1:])
        matched[place] = MatchedItem(old.occurrences + added.occurrences, spans)
        return matched

    def quoted_in(self, items: Sequence[Item]) -> list[MatchedItem]:
        """The same for a request that is no part of the conversation, and adds nothing to it."""
        found = []
        for item in items:
            quoted = [
                Occurrence(m.same[-1], "user", alone=False, kept=m.kept, at=m.at) for m in self.reader.quoted(item)
            ]
            found.append(_matched(item, quoted))
        return found

    def read(self, item: Item, call: InferredMessage | None = None) -> list[Match]:
        """`call` is the one that this item is known to answer."""
        if call or hash(item) not in self._cache:
            self._cache[hash(item)] = list(self.reader.result(item, call) if call else self.reader.read(item))
        return self._cache[hash(item)]


class _RequestMatch:
    def __init__(self, matcher: MessageMatcher, signature: PromptSignature, session: str, link: Link | None) -> None:
        self._matcher, self._messages, self._session, self._link = matcher, matcher.messages, session, link
        self._signature = signature
        self._reader = link.previous.agent.signature.prompt if link and link.same_agent else signature.prompt
        self._replies = link.previous.replies if link else []
        self._taken: set[InferredMessage] = set()  # that an item of this request already means
        self._counts: Counter[IdenticalMessages] = Counter()

    def run(self, items: Sequence[Item]) -> list[MatchedItem]:
        done = self._carried_over(items)
        new = {place: self._matches(items[place], place, len(items)) for place, own in enumerate(done) if not own}
        before = len(self._messages.all)
        for place, matches in reversed(new.items()):
            item = items[place]
            found: list[Occurrence] = []
            for match in reversed(matches):
                message = match.same[0] if len(match.same) == 1 else self._meant(item, match, before)
                found.append(Occurrence(message, item.role, match.label, match.alone, match.kept, match.at))
                self._taken.add(message)
                before = message.seq
                if isinstance(message.by, str) and item.role == "user":
                    message.readers |= {self._reader}
                    message.session = message.session or self._session
            done[place] = _matched(item, found[::-1])
        return list(filter(None, done))

    def _carried_over(self, items: Sequence[Item]) -> list[MatchedItem | None]:
        """In their places, the items that the previous call had. Their messages are taken."""
        done: list[MatchedItem | None] = [None] * len(items)
        if self._link is None:
            return done
        previous, keys = self._link.previous, list(map(hash, items[: self._link.new_from]))
        had = previous.keys
        if keys[: len(had)] == had and set(keys[len(had) :]).isdisjoint(had):  # the history has only grown
            self._taken = {each.message for each in previous.occurrences}
            return [*previous.items, *done[len(had) :]]
        earlier = defaultdict(list)
        for key, each in zip(had, previous.items, strict=True):
            earlier[key].append(each)
        for place in reversed(range(len(keys))):
            done[place] = same.pop() if (same := earlier.get(keys[place])) else None
        self._taken = {each.message for each in occurrences_in(filter(None, done))}
        return done

    def _matches(self, item: Item, place: int, length: int) -> list[Match]:
        is_new = self._link is not None and place >= self._link.new_from
        if is_new and (matches := self._about_last_reply(item)):
            return matches
        matches = list(self._matcher.read(item))
        for number, match in enumerate(matches):
            if not match.may_repeat:
                continue
            is_a_persons = item.role == "user" and isinstance(match.same[-1].by, str)
            is_a_short_answer = len(item.text) <= SHORT and match.same[-1].seq > 0
            is_last = place == length - 1 and not self._link
            if is_a_persons and (is_new or (is_last and (is_a_short_answer or self._is_anothers(match.same[-1])))):
                matches[number] = match._replace(same=IdenticalMessages([self._persons_message(item, match.same)]))
                self._taken.add(matches[number].same[0])
                continue
            self._counts[match.same] += 1
            if self._counts[match.same] + len(self._taken.intersection(match.same)) > len(match.same):
                self._add_again(item, match.same)
        return matches

    def _about_last_reply(self, item: Item) -> list[Match]:
        """If the item retells the thread's last tool calls, or gives the outcome of one."""
        awaited = [each for each in self._replies if each in self._messages.awaited]
        if item.role == "result":
            call = next((each for each in awaited if each.call_id == item.id), None)
            return self._matcher.read(item, call) if call else []
        if item.role == "assistant" and _RETOLD_CALL in item.text:
            return [Match(IdenticalMessages([each])) for each in self._replies]
        if item.role != "user" or not self._replies or not (outcome := _OUTCOME.match(item.text)):
            return []
        last = self._replies[-1]
        action = _ACTION.search(last.text)
        if not (awaited or action or (CODE.search(last.text) and (outcome[1] or outcome[0].strip()))):
            return []
        for call in awaited[1:]:  # one outcome answers them all
            del self._messages.awaited[call]
        result = Item("result", item.text[outcome.end() :], tool=action[1].strip() if action else "code")
        return [shifted(each, outcome.end()) for each in self._matcher.reader.result(result, (awaited or [last])[0])]

    def _is_anothers(self, message: InferredMessage) -> bool:
        return bool(self._session and message.session) and message.session != self._session

    def _persons_message(self, item: Item, same: IdenticalMessages) -> InferredMessage:
        """An agent is told each message once. If it is told the same words again, they were said again."""
        free = [each for each in reversed(same[-RECENT:]) if each not in self._taken and not self._is_anothers(each)]
        if self._link and len(item.text) > SHORT:  # an instruction that the program moves to the end of each request
            had = {each.message for each in self._link.previous.occurrences if each.role == "user"}
            if moved := next((each for each in free if each in had), None):
                return moved
        return next((each for each in free if self._reader not in each.readers), None) or self._add_again(item, same)

    def _add_again(self, item: Item, same: IdenticalMessages) -> InferredMessage:
        last = same[-1]
        if item.role == "result":  # some servers give every call the same id
            message = self._messages.add_result(item, self._matcher.reader.awaited_call(item) or last)
        elif isinstance(last.by, str):
            message = self._messages.add(last.by, last.text, last.kind, last.tool)
        else:
            message = self._messages.add(USER, item.text)
        if same[-1] is not message:
            same.append(message)
        return message

    def _meant(self, item: Item, match: Match, before: int) -> InferredMessage:
        """Of several identical messages, the one that fits best. `before` is the message that follows it here.

        Tool calls are often run in turn, so one that waits behind another is the less likely to be this task.
        """

        def fit(message: InferredMessage) -> tuple[bool, ...]:
            turn = None if isinstance(message.by, str) else message.by
            is_own = turn is not None and turn.signature.prompt == self._signature.prompt
            if match.label.text:
                has_its_voice = name_key(message.author) == match.label.key
            else:
                has_its_voice = item.role not in ("user", "assistant") or is_own == (item.role == "assistant")
            return (
                message not in self._taken,
                message in self._replies and item.role != "user",
                has_its_voice,
                not self._is_anothers(message),
                message in self._messages.awaited and not message.is_a_parent,  # a task that nobody has taken up
                turn is None or not any(e in self._messages.awaited for e in turn.replies if e.seq < message.seq),
                message.seq < before,
            )

        end = len(match.same) - len(self._taken.intersection(match.same)) + RECENT
        return max(reversed([*match.same[max(0, end - 2 * RECENT) : end], *match.same[-1:]]), key=fit)


def _matched(item: Item, occurrences: Sequence[Occurrence]) -> MatchedItem:
    return MatchedItem(tuple(occurrences), spans_of(item, occurrences))

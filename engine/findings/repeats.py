"""Repeated messages: a speaker who repeats its own, and speakers who echo each other's."""

import re
from collections import defaultdict, deque
from itertools import islice

from jamroom.engine.core.asking import ANSWER, ASKED
from jamroom.engine.core.events import Floor, Message
from jamroom.engine.findings.finding import ORCHESTRATOR, Batch, Episode, EpisodeDetector
from jamroom.engine.state import State
from jamroom.engine.text.wording import excerpt, named
from jamroom.engine.text.words import COMPARED_CHARACTERS, FEWEST_WORDS, FILLER, alike, gist, words

REMEMBERED = 8  # of a speaker's lines, for a repeat in the same words
COMPARED = 3  # of those, for a repeat in other words
REPEATS = {"message": 2, "tool": 8}  # in a row and in the same words; a call and its result may be a message each
REWORDED_REPEATS = 3
LONGEST_ROUND = 12  # messages
CHANNEL_ROUND = 3  # the same; in a busy channel people ask again, and a bot gives many of them the same answer
SHORT = "short"  # lines that are only remembered, so as to know a new one
LONGEST_ITEM = 600  # characters; a longer text with one new value in it is still a repeat

_VALUE = re.compile(r"(?<=[\w,] )[A-Z]\w*|\b\w*\d\w*|\b\w+(?:[_./]\w+)+|(?<=['\"`])\w[^'\"`\n]{0,40}(?=['\"`])")
_ATTEMPT = re.compile(r"\b(?:attempt|try|retry|take)\W{0,2}\d+|\d\d:\d\d:\d\d|\d+ \w+ ago", re.IGNORECASE)
_CHECKLIST = re.compile(r"\b(?:remaining|(?:still|left) to (?:do|go)|to-?do)\b|\[[ x]\]", re.IGNORECASE)
_PERSON = re.compile(r"\A(?:user|human|customer|client|caller)(?:_?proxy(?:_?agent)?)?\Z", re.IGNORECASE)
_REQUEST = re.compile(r"[?？]|\b(?:please|I(?: \w+)? (?:want|need)|I(?:['’]d| would) like)\b", re.IGNORECASE)
_APPROVAL = re.compile(r"\W*(?:looks good|lgtm|approved?|well done|correct)\b", re.IGNORECASE)

IN_A_ROW = 3
COPIED_WORDS = 8  # two who answer a poll do not hit on the same text of this length


class _Speaker:
    """One speaker's lines of one kind. Only new lines are kept, so a text that drifts soon counts as new."""

    __slots__ = ("gists", "latest", "lines", "looping", "needed", "repeats")

    def __init__(self) -> None:
        self.lines: deque[Message] = deque(maxlen=REMEMBERED)  # the latest first
        self.gists: deque[frozenset[str]] = deque(maxlen=REMEMBERED)
        self.repeats: list[Message] = []  # in a row, after the line that the first of them repeats
        self.latest: Message | None = None
        self.needed = 0
        self.looping = False

    def reset(self) -> None:
        self.repeats, self.looping = [], False

    def remember(self, message: Message, said: frozenset[str]) -> None:
        self.gists.appendleft(said)
        self.lines.appendleft(message)

    def repeated(self, message: Message, said: frozenset[str]) -> int | None:
        """The index of the kept line that this message repeats."""
        if said in self.gists:
            index = self.gists.index(said)
            return None if _differs_in_the_middle(message.text, self.lines[index].text) else index
        half = len(said) // 2
        for index, other in enumerate(islice(self.gists, COMPARED)):
            if len(said & other) > half and alike(said, other):  # the first test spares most calls
                text, earlier = message.text, self.lines[index].text
                if not (is_next_item(text, earlier) or _differs_in_the_middle(text, earlier)):
                    return index
        return None


class Repeats(EpisodeDetector):
    """A speaker keeps saying nearly the same thing, or keeps making the same tool calls."""

    kind = "loop"
    advice = "Give the speaker something new to act on, show it its own last line, or stop the room on a repeat."

    def __init__(self, state: State) -> None:
        super().__init__(state)
        # By kind, author and thread: an agent that gives the same answer to separate tasks is not repeating itself.
        self._speakers: defaultdict[tuple[str, str, int | None], _Speaker] = defaultdict(_Speaker)
        self._last_new: Message | None = None  # the latest message by an agent that repeated nothing
        self._asked_again = False  # a person's latest message repeats their request
        self._latest: list[Message] = []
        self._request: Message | None = None  # the first message, in a log that may not say who is a person

    def read(self, batch: Batch) -> None:
        if batch.from_outside and not self._request:
            self._request = next((each for each in batch.messages if each.kind == "message"), None)
        self._latest = [*self._latest[-2 * LONGEST_ROUND :], *batch.messages]
        gists = {message.seq: said for message, said in zip(batch.speech, batch.gists, strict=True)}
        for message in batch.messages:
            if said := gists.get(message.seq):
                self._compare(message, said, batch)
            elif message.kind == "tool" and not message.failed and message.seq not in batch.copies:
                self._compare(message, frozenset([message.text]), batch)  # any change is another call
            elif message.kind == "message" and said is None and not batch.in_a_channel:
                person, said = self._speakers["message", message.author, None], gist(message.text)
                self._asked_again = len(said) >= FEWEST_WORDS and person.repeated(message, said) is not None
                person.remember(message, said)

    def _compare(self, message: Message, said: frozenset[str], batch: Batch) -> None:
        in_a_channel, thread = batch.in_a_channel, batch.thread_of(message)
        is_short = len(said) < FEWEST_WORDS and message.kind == "message"
        speaker = self._speakers[SHORT if is_short else message.kind, message.author, thread]
        index = speaker.repeated(message, said)
        previous, speaker.latest = speaker.latest, message
        if index is None:
            self._last_new = message
            speaker.reset()
            speaker.remember(message, said)
            if message.kind == "tool" or is_short:  # the same remark between new actions is no loop
                remarks = self._speakers["message", message.author, thread]
                if not (is_short and any(map(said.issubset, remarks.gists))):
                    remarks.reset()
        elif is_short or previous is None:
            return
        elif self._has_a_reason(message, previous) or (in_a_channel and message.seq - previous.seq > CHANNEL_ROUND):
            speaker.reset()
            speaker.lines[index] = message
        elif speaker.looping:
            self.add_repeat(message)
        else:
            self._count(speaker, message, index, is_exact=not in_a_channel and said == speaker.gists[index])

    def _has_a_reason(self, repeat: Message, previous: Message) -> bool:
        """Whether it answers a repeated request, or directs or approves work that is moving on."""
        if self._asked_again:
            return True
        new = self._last_new
        if new is None or new.seq < previous.seq or new.author == repeat.author or repeat.kind == "tool":
            return False
        task = self._request
        is_a_request = len(repeat.text) <= LONGEST_ITEM and _REQUEST.search(repeat.text)
        asks = task and (is_a_request or (repeat.author, repeat.text) == (task.author, task.text))
        directs = repeat.route or asks or ORCHESTRATOR.search(repeat.author) or _PERSON.search(repeat.author)
        is_a_checklist = repeat.text != previous.text and _CHECKLIST.search(repeat.text)
        return bool(directs or is_a_checklist or (new.seq == repeat.seq - 1 and _APPROVAL.match(repeat.text)))

    def _count(self, speaker: _Speaker, message: Message, index: int, is_exact: bool) -> None:
        if not speaker.repeats:
            speaker.repeats, speaker.needed = [speaker.lines[index]], REPEATS[message.kind]
        if not is_exact:
            speaker.needed = max(speaker.needed, REWORDED_REPEATS)
        speaker.repeats.append(message)
        if len(speaker.repeats) > speaker.needed:
            speaker.looping = True
            self.add_messages(*speaker.repeats)
            if self._open and self._open.noticed == message.tick:
                self._open.turn_order = self._turn_order(*speaker.repeats[-3:])

    def _turn_order(self, first: Message, second: Message, third: Message) -> tuple[str, ...]:
        """The speakers who come round between a speaker's repeats, if they are the same both times."""
        if third.seq - first.seq > 2 * LONGEST_ROUND or not self._latest:
            return ()
        start = self._latest[0].seq
        once, again = (
            tuple(dict.fromkeys(message.author for message in self._latest[one.seq - start : other.seq - start]))
            for one, other in ((first, second), (second, third))
        )
        return once if once == again else ()

    def describe(self, episode: Episode) -> str:
        verb = "repeats itself" if len(episode.who) == 1 else "repeat themselves"
        said = f'{named(episode.who)} {verb} over {episode.count:,} messages, starting with "{excerpt(episode.sample)}"'
        others = set(episode.turn_order) - set(episode.who)
        return f"{said} The turns go round: {' → '.join(episode.turn_order)}." if others else said


class Echo(EpisodeDetector):
    """Different speakers say nearly the same thing in a row, though nobody put the same question to each."""

    kind = "echo"
    advice = "Give each agent its own role or part, and let it read the others before it speaks."

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._chain: list[Message] = []  # until it is enough
        self._is_enough = False
        self._last_asked = -1  # the latest tick that was given to an agent so that it could answer

    def read(self, batch: Batch) -> None:
        if batch.threads:  # a program's calls do not always show that one agent is passing on another's work
            return
        asked = {event.tick for event in batch.events if type(event) is Floor and event.reason in (ANSWER, ASKED)}
        asked.add(self._last_asked)
        self._last_asked = max(asked)
        gists = {message.seq: said for message, said in zip(batch.speech, batch.gists, strict=True)}
        for message in batch.messages:
            said = gists.get(message.seq, frozenset())
            if message.route or message.tick in asked:  # a receiver often restates its instruction
                continue
            if len(said) >= FEWEST_WORDS:
                self._follow(message, said, batch.from_outside)
            elif batch.from_outside and message.kind == "message" and message.text.strip():
                self._chain = []  # a person, whom the log may not mark as one, may have asked again

    def _follow(self, message: Message, said: frozenset[str], from_outside: bool) -> None:
        chain = self._chain
        # Each is compared with the first, so that drift is no echo.
        if not (chain and chain[-1].author != message.author and alike(said, gist(chain[0].text))):
            self._chain, self._is_enough = [message], False
        elif self._is_enough:
            self.add_repeat(message)
            chain[-1] = message
        else:
            # Another framework's log does not show who was asked, so one answer from each may be a poll.
            is_a_copy = len(said) >= COPIED_WORDS and message.text == chain[-1].text
            may_be_a_poll = from_outside and not is_a_copy and all(each.author != message.author for each in chain)
            chain.append(message)
            if len(chain) >= IN_A_ROW and not may_be_a_poll:
                self._is_enough = True
                self.add_messages(*chain)

    def describe(self, episode: Episode) -> str:
        return f'{named(episode.who)} say much the same in {episode.count:,} messages: "{excerpt(episode.sample)}"'


def is_next_item(text: str, earlier: str) -> bool:
    """Whether a line is like an earlier one only as the items of a list are.

    It then has a new name, number or path, or is the same sentence with one word replaced.
    """
    if len(text) > LONGEST_ITEM:
        return False
    text, earlier = _ATTEMPT.sub("", text), _ATTEMPT.sub("", earlier)
    now, before = words(text), words(earlier)
    if len(now) == len(before):
        swapped = [pair for pair in zip(now, before, strict=True) if pair[0] != pair[1]]
        if len(swapped) == 1 and FILLER.isdisjoint(swapped[0]):
            return True
    return not gist(" ".join(_VALUE.findall(text))).issubset(before)


def _differs_in_the_middle(text: str, earlier: str) -> bool:
    """A long text's gist has only its ends, which two pages of one site, or two versions of one file, may share."""
    if len(text) <= COMPARED_CHARACTERS or text == earlier:
        return False
    return not alike(*(frozenset(words(each[: 10 * COMPARED_CHARACTERS])) for each in (text, earlier)))

"""Runs a game master: a function in straight-line Python, which calls the methods of its `room`.

The function runs on a thread of its own, and only while the room waits for it. Each call becomes an `Instruction`, and
blocks until the room has played it. If the log already holds that instruction, as after a fork, the call is checked
against it and answered from the log at once.
"""

import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from queue import SimpleQueue
from random import Random
from typing import Any

import msgspec
from msgspec.structs import replace

from jamroom.engine.core.case import CaseRow
from jamroom.engine.core.events import Event, Message
from jamroom.engine.core.limits import check_message
from jamroom.engine.core.turn import Turn
from jamroom.engine.protocols.chat.game import Instruction, MasterResumed
from jamroom.engine.text.wording import excerpt, well_formed
from jamroom.rooms.seats.function import FunctionSeat, defined_at, describe_error, plain
from jamroom.rooms.seats.rule import ReadOnlyMessages
from jamroom.rooms.seats.seat import Failure

RESERVED_RESULTS = ("turns", "stages")

Texts = str | Iterable[str]


# These two are not `Exception`s, so that the master's own `except Exception` cannot swallow them.
class RoomClosed(BaseException):
    pass


class GameDiffers(BaseException):
    pass


class GameRoom:
    """What a game master is given. `lines` are for simulated agents alone, and may hold {choice} and {other}."""

    def __init__(self, turn: Turn, play: Callable[[Instruction], Turn]) -> None:
        self.case = CaseRow(turn.case)
        self.random = Random()
        self._play = play
        self._messages: list[Message] = []
        self._unread: deque[Event] = deque(turn.new_events)
        self._opened = turn.opened
        self._known = set(turn.facts.people)
        self._seed: int | None = None
        self._read_to_next_instruction()

    @property
    def agents(self) -> list[str]:
        return list(self._resumed.agents)

    @property
    def messages(self) -> Sequence[Message]:
        return ReadOnlyMessages(self._messages)

    def tell(self, text: str, to: Texts | None = None) -> None:
        """Say a line as `master`, to everyone or only to those named."""
        readers = () if to is None else _checked(to, self._known)
        self._do(Instruction(0, "tell", _text(text), readers, private=to is not None))

    def ask(
        self, agent: str, text: str, choices: Iterable[Any] | None = None, private: bool = False, lines: Texts = ()
    ) -> Any:
        """Return the agent's line, or its choice. None means that it gave neither."""
        question = Instruction(0, "ask", _text(text), self._present([agent]), bool(private))
        return self._ask(question, choices, lines)[agent]

    def ask_all(
        self, text: str, choices: Iterable[Any] | None = None, among: Texts | None = None, lines: Texts = (),
        private: bool = False,
    ) -> dict[str, Any]:  # fmt: skip
        """Ask each of `among`. None sees another's answer until all are in, or ever if it is `private`."""
        question = Instruction(0, "ask_all", _text(text), self._present(among), among is not None, sealed=bool(private))
        return self._ask(question, choices, lines)

    def talk(self, rounds: int = 1, among: Texts | None = None, lines: Texts = ()) -> None:
        """Give each agent the floor once a round. It is private to `among`."""
        talk = Instruction(0, "talk", "", self._present(among), among is not None, lines=_texts(lines))
        for _ in range(rounds):
            self._do(talk)

    def remove(self, agent: str) -> None:
        self._do(Instruction(0, "remove", agents=self._present([agent])))

    def phase(self, name: str) -> None:
        self._do(Instruction(0, "phase", _text(name)))

    def _present(self, names: Texts | None) -> tuple[str, ...]:
        return self._resumed.agents if names is None else _checked(names, self._resumed.agents)

    def _ask(self, question: Instruction, choices: Iterable[Any] | None, lines: Texts) -> dict[str, Any]:
        if isinstance(choices, str):
            raise TypeError("choices must be a list, not one string")
        by_name = {_text(str(choice)): choice for choice in _in_order(() if choices is None else choices)}
        if choices is not None and not (by_name and all(name.strip() for name in by_name)):
            raise ValueError("choices is empty, or one of them is blank")
        self._do(replace(question, choices=tuple(by_name), lines=_texts(lines)))
        answers = {who: self._resumed.answers.get(who) for who in question.agents}
        return {who: None if answer is None else by_name.get(answer, answer) for who, answer in answers.items()}

    def _do(self, instruction: Instruction) -> None:
        if not self._unread:
            self._unread.extend(self._play(instruction).new_events)
            self._read_to_next_instruction()
        logged = self._unread.popleft()
        assert isinstance(logged, Instruction)
        if replace(instruction, tick=logged.tick) != logged:
            advice = "Fork before that tick, and draw only from room.random"
            raise GameDiffers(f"the master does not repeat its {logged.action} of tick {logged.tick}. {advice}")
        self._read_to_next_instruction()

    def _read_to_next_instruction(self) -> None:
        while self._unread and not (type(self._unread[0]) is Instruction and self._unread[0].tick > self._opened):
            event = self._unread.popleft()
            if type(event) is Message:
                self._messages.append(event)
            elif type(event) is MasterResumed and event.tick > self._opened:
                self._resumed = event
                self._known.update(event.agents)
                if event.seed != self._seed:  # at the start, and where a fork has changed the seed
                    self._seed = event.seed
                    self.random.seed(f"{event.seed} {self._opened}")


Master = Callable[[GameRoom], object]


class MasterRunner:
    """Given a turn, it resumes the master and returns its next instruction as JSON."""

    def __init__(self, master: Master) -> None:
        self._master = master
        self._turns: SimpleQueue[Turn | None] = SimpleQueue()
        self._instructions: SimpleQueue[Instruction | BaseException] = SimpleQueue()
        self._events: list[Event] = []  # a later stage starts a new game, which can read the earlier messages
        self._opened = -1
        self.close: Callable[[], object] = lambda: None  # ends the thread, as does dropping the runner

    def __call__(self, turn: Turn) -> str:
        self._events += turn.new_events
        if turn.opened == self._opened:
            self._turns.put(turn)
        else:
            self.close()
            self._turns, self._opened = SimpleQueue(), turn.opened
            self.close = weakref.finalize(self, self._turns.put, None)
            game = self._master, replace(turn, new_events=tuple(self._events)), self._turns, self._instructions
            threading.Thread(target=_run, args=game, daemon=True).start()
        instruction = self._instructions.get()
        if isinstance(instruction, BaseException):
            self._opened = -1
            raise instruction if isinstance(instruction, Exception) else Failure(describe_error(instruction))
        return msgspec.json.encode(replace(instruction, tick=turn.tick)).decode()


def _run(
    master: Master, start: Turn, turns: SimpleQueue[Turn | None], instructions: SimpleQueue[Instruction | BaseException]
) -> None:
    is_closed = False

    def play(instruction: Instruction) -> Turn:
        nonlocal is_closed
        if not is_closed:  # a `finally` in the master may go on calling
            instructions.put(instruction)
            if instruction.action != "end" and (turn := turns.get()):
                return turn
        is_closed = True
        raise RoomClosed

    try:
        room = GameRoom(start, play)
        room._do(Instruction(0, "end", result=_result_of(master, master(room))))
    except BaseException as error:
        if not is_closed:
            instructions.put(error)


def _result_of(master: Master, returned: object) -> dict[str, Any]:
    place = defined_at(master)
    if not isinstance(returned, dict | None):
        raise Failure(f"{place} returned {excerpt(repr(returned), 60)}. Return a dictionary, or nothing")
    try:
        result: dict[str, Any] = plain(returned or {})
    except (Failure, TypeError) as error:
        raise Failure(f"{place}: {error}") from None
    if taken := [key for key in RESERVED_RESULTS if key in result]:
        raise Failure(f'{place} returned the key "{taken[0]}", which every result already has. Rename it')
    return result


class InProcessMaster(FunctionSeat):
    """For a built-in master, and one that was passed to `load` or `bench`."""

    is_free = True

    def __init__(self, master: Master) -> None:
        self._runner = MasterRunner(master)
        super().__init__(self._runner)

    def close(self) -> None:
        self._runner.close()


def _text(text: object) -> str:
    if not isinstance(text, str):
        raise TypeError(f"expected text, not {type(text).__name__}")
    check_message(text)
    return well_formed(text)


def _texts(lines: Texts) -> tuple[str, ...]:
    return tuple(map(_text, _in_order(lines)))


def _in_order(items: Iterable[Any]) -> list[Any]:
    """A set's order differs between processes, and a game must not."""
    if isinstance(items, str):
        return [items]
    return sorted(items, key=str) if isinstance(items, set | frozenset) else list(items)


def _checked(names: Texts, known: Iterable[str]) -> tuple[str, ...]:
    listed = tuple(dict.fromkeys(_in_order(names)))
    for name in listed:
        if name not in known:
            raise ValueError(f"{name!r} is not in the room. It has: {excerpt(', '.join(sorted(known)), 100)}")
    return listed

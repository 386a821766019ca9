"""The events of a game master, and the state of its game.

The master is a function that the host runs. Each call that it makes on its `room` is logged as an `Instruction`, which
becomes a queue of lines, one a tick. When the queue is empty the master is resumed with the answers:

    MasterResumed -> Instruction -> Floor, Message, PlayerAnswer ... -> MasterResumed -> Instruction -> ...

So the log holds all that the function was ever told, and a fork can run it again from the start.
"""

from collections.abc import Mapping
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from jamroom.engine.core.asking import ASKED
from jamroom.engine.core.events import Event, Floor
from jamroom.engine.core.spec import MASTER
from jamroom.engine.text.wording import excerpt

TALK = "talk"  # the reason for an agent's floor in a game, unless it was asked
BY_THE_RULES = "a line of the game master"  # the detail of its own floor, whose reason is "cue" like a person's


class MasterResumed(Event, frozen=True, tag="resumed"):
    """What the master is told before it gives its next instruction."""

    agents: tuple[str, ...]
    seed: int
    answers: Mapping[str, str | None] = {}  # to its last instruction, by agent


class Instruction(Event, frozen=True, tag="instructed"):
    action: Literal["tell", "ask", "ask_all", "talk", "remove", "phase", "end"]
    text: str = ""
    agents: tuple[str, ...] = ()
    private: bool = False  # to `agents`
    choices: tuple[str, ...] = ()
    lines: tuple[str, ...] = ()  # for a simulated agent to pick from
    result: dict[str, Any] = {}
    sealed: bool = False  # each answer is for the master alone

    def caption(self) -> str:
        return self.text if self.action == "phase" else ""


class PlayerAnswer(Event, frozen=True, tag="answered"):
    """What a reply to the master was read as: a choice, the whole line if there were no choices, or nothing."""

    agent: str
    text: str | None = None
    ask_again: bool = False

    def caption(self) -> str:
        return f"{self.agent} gave no answer" if self.text is None and not self.ask_again else ""


class QueuedLine(Struct, frozen=True):
    """One tick that an instruction calls for."""

    speaker: str
    to: tuple[str, ...] = ()
    text: str = ""  # of the master's own line
    is_second_try: bool = False


class Game(Struct, frozen=True):
    """Immutable, so checkpoints can share it."""

    instruction: Instruction = Instruction(0, "tell")
    queue: tuple[QueuedLine, ...] = ()
    current: QueuedLine = QueuedLine(MASTER)
    answers: Mapping[str, str | None] = {}
    phases: tuple[str, ...] = ()  # the latest few that were named
    phase: str = ""
    since_a_line: int = 0  # the instructions given since anyone in the game last had the floor

    def after_instruction(self, instruction: Instruction) -> "Game":
        game = replace(self, instruction=instruction, queue=_lines_of(instruction), answers={})
        game = replace(game, since_a_line=self.since_a_line + 1)
        if instruction.action != "phase":
            return game
        name = excerpt(instruction.text, 24)
        return replace(game, phase=name, phases=self.phases if name in self.phases else (*self.phases[-3:], name))

    def after_floor(self, floor: Floor) -> "Game":
        """The lines before the speaker's are dropped: they belong to agents that have left."""
        if floor.reason in (ASKED, TALK) or floor.detail == BY_THE_RULES:
            for place, line in enumerate(self.queue):
                if line.speaker == floor.agent:
                    return replace(self, current=line, queue=self.queue[place + 1 :], since_a_line=0)
        return self

    def after_answer(self, answer: PlayerAnswer) -> "Game":
        if not answer.ask_again:
            return replace(self, answers={**self.answers, answer.agent: answer.text})
        again = f"@{answer.agent}, answer with exactly one of: {'; '.join(self.instruction.choices)}."
        retry = QueuedLine(MASTER, (answer.agent,), again), replace(self.current, is_second_try=True)
        return replace(self, queue=(*retry, *self.queue))


def _lines_of(instruction: Instruction) -> tuple[QueuedLine, ...]:
    action, agents, text = instruction.action, instruction.agents, instruction.text

    def readers(speaker: str) -> tuple[str, ...]:
        others = [who for who in (*agents, MASTER) if who != speaker]
        return tuple(others or [MASTER]) if instruction.private else ()  # told to nobody is not told to all

    if action == "ask" and not instruction.private and f"@{agents[0]}" not in text:
        text = f"@{agents[0]} {text}"
    question = [QueuedLine(MASTER, readers(MASTER), text)] if action in ("tell", "ask", "ask_all") else []
    speakers = agents if action in ("ask", "ask_all", "talk") else ()
    return (*question, *(QueuedLine(who, (MASTER,) if instruction.sealed else readers(who)) for who in speakers))

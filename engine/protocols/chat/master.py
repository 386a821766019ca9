"""The turn order of a room with a game master. `game.py` explains how an instruction becomes ticks."""

import re

import msgspec
from msgspec.structs import replace

from jamroom.engine.core.asking import ANSWER, ASKED
from jamroom.engine.core.events import GENERAL, DeskMove, Floor, Rest
from jamroom.engine.core.prompts import GAME_RULES, render
from jamroom.engine.core.spec import MASTER
from jamroom.engine.core.turn import DIRECTING, Ask, Turn
from jamroom.engine.protocols.base import Ending, Phases, Steps
from jamroom.engine.protocols.chat.base_order import TurnOrder
from jamroom.engine.protocols.chat.game import BY_THE_RULES, TALK, Instruction, MasterResumed, PlayerAnswer, QueuedLine
from jamroom.engine.questions.answers import ANSWER_REQUEST, read_answer
from jamroom.engine.text.wording import excerpt

SILENT_INSTRUCTIONS = 300  # in a row, which is enough to remove every agent; more is taken for an endless loop

_BLANK = re.compile(r"\{(choice|other)\}")


class GameMaster(TurnOrder):
    """The user's function says what happens, one instruction at a time."""

    def prepare(self, tick: int) -> Steps:
        while not (self._next_line() or self._is_over() or self._is_stuck()):
            yield MasterResumed(tick, self.state.roster.active, self.state.spec.seed, self.chat.game.answers)
            if not (reply := (yield Ask(self.policy.master, DIRECTING, "What happens next?"))):
                return
            instruction = msgspec.json.decode(reply, type=Instruction)
            yield instruction
            if instruction.action == "remove":
                yield DeskMove(tick, instruction.agents[0], "leave")

    def choose(self, tick: int) -> Floor | Rest:
        line, instruction = self._next_line(), self.chat.game.instruction
        if line is None:
            return Rest(tick, "the master ends the game" if self._is_over() else "the master gave nobody the floor")
        if line.speaker == MASTER:
            return Floor(tick, MASTER, "cue", BY_THE_RULES, to=line.to)
        if instruction.action == "talk":
            return Floor(tick, line.speaker, TALK, "the master has each speak in turn", to=line.to)
        asked = "asked again" if line.is_second_try else "asked"
        choices = f" for one of: {'; '.join(instruction.choices)[:200]}" if instruction.choices else ""
        return Floor(tick, line.speaker, ASKED, f"the master {asked}{choices}", to=line.to)

    def adapt_turn(self, turn: Turn, is_live: bool) -> Turn:
        game = self.chat.game
        if turn.agent == MASTER:
            return replace(turn, line=game.current.text)
        if turn.reason == ANSWER and not is_live:
            return replace(turn, line=_guarded_answer(turn))
        if turn.reason not in (ASKED, TALK):
            return turn
        instruction = game.instruction
        turn = replace(turn, choices=instruction.choices, moves=instruction.choices)
        if is_live:
            return replace(turn, rules=render(GAME_RULES, instruction=instruction, answer_request=ANSWER_REQUEST))
        discreet = replace(turn.facts, brief="")  # a brief may be a secret of the game, such as a bidder's value
        return replace(turn, facts=discreet, line=_simulated_line(turn, instruction.lines))

    def follow_up(self, floor: Floor, reply: str | None) -> Steps:
        if floor.reason == ASKED:
            game = self.chat.game
            choices = game.instruction.choices
            answer = read_answer(reply, choices) if reply and choices and reply not in choices else reply
            yield PlayerAnswer(
                floor.tick, floor.agent, answer, bool(choices) and not (answer or game.current.is_second_try)
            )

    def ending(self) -> Ending | None:
        if self._is_stuck():
            calls = f"it called `room` {SILENT_INSTRUCTIONS} times in a row, and nobody was given a line"
            action = self.chat.game.instruction.action
            return Ending("failed", f"The game master failed: {calls}. Look for an endless loop around `{action}`.")
        if not self._is_over():
            return None
        returned = ", ".join(f"{key} = {msgspec.json.encode(value).decode()}" for key, value in self.result().items())
        return Ending("finished", f"The master ended the game{returned and f': {excerpt(returned, 200)}'}.")

    def is_blind(self) -> bool:
        instruction = self.chat.game.instruction
        return instruction.action == "ask_all" and not instruction.sealed and self._next_line() is not None

    def ends_in_a_vote(self) -> bool:
        return True

    def result(self) -> dict[str, object]:
        return self.chat.game.instruction.result

    def phases(self) -> Phases:
        game, status = self.chat.game, f"{len(self.state.roster.active)} in the game"
        return Phases(game.phases, game.phases.index(game.phase), status) if game.phase else Phases(note=status)

    def notes(self) -> str | None:
        return f"The phase is {self.chat.game.phase}." if self.chat.game.phase else None

    def _next_line(self) -> QueuedLine | None:
        away = self.state.roster.away
        return next((line for line in self.chat.game.queue if line.speaker not in away), None)

    def _is_over(self) -> bool:
        return self.chat.game.instruction.action == "end"

    def _is_stuck(self) -> bool:
        return self.chat.game.since_a_line >= SILENT_INSTRUCTIONS and not (self._next_line() or self._is_over())


def _guarded_answer(turn: Turn) -> str:
    """Any of a player's brief or private messages may be a secret of the game, so it repeats only what is public."""
    people = set(turn.facts.people)
    own = [m for m in turn.view if m.author == turn.agent and not m.to and m.desk == GENERAL]
    said = [message.text.replace("@", "") for message in own if people.isdisjoint(message.mentions)]
    public = f"I stand by what I last said: ‘{excerpt(said[-1], 200)}’" if said else "I have taken no side yet."
    return f"I can't tell you more than the others know while the game is on. {public}"


def _simulated_line(turn: Turn, lines: tuple[str, ...]) -> str | None:
    """A choice drawn from the seed, in one of the master's lines if it gave any. None leaves it to the usual agent."""
    choices = [each for each in turn.choices if each != turn.agent] or turn.choices  # nobody votes itself out
    choice = turn.dice.pick("choice", choices) if choices else None
    if not lines:
        return choice
    team = [mate.id for mate in turn.facts.teammates]
    outsiders = [who for who in team if who not in turn.facts.to] or team or [turn.agent]
    blanks = {"choice": choice or "", "other": turn.dice.pick("other", outsiders)}
    line = _BLANK.sub(lambda found: blanks[found[1]], turn.fresh("line", lines))
    return choice if choice and read_answer(line, turn.choices) != choice else line  # wording must not bias the draw

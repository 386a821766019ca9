"""What a speaker is handed, and how its reply is got: from a script, from the simulation, or from the host."""

from collections import defaultdict
from collections.abc import Collection, Generator

from msgspec.structs import replace

from jamroom.engine.core.asking import ANSWER
from jamroom.engine.core.case import CaseRow
from jamroom.engine.core.dice import Dice
from jamroom.engine.core.events import (
    Exchange,
    Floor,
    Message,
    MessagesSummarised,
)
from jamroom.engine.core.limits import SIMULATED_VIEW
from jamroom.engine.core.prompts import ANSWER_RULES, SUMMARY_RULES, WHISPERS, render
from jamroom.engine.core.turn import CALLING, CHOOSING, CONSULTED, DIRECTING, SUMMARISING, Ask, Reply, Turn
from jamroom.engine.log.log import Log
from jamroom.engine.protocols.base import Ending
from jamroom.engine.text.extract import extract
from jamroom.engine.text.wording import counted, excerpt, in_prose
from jamroom.engine.visibility.rules import Inboxes

Tick = Generator[Turn, Reply, None]
Answering = Generator[Turn, Reply, Reply]


class Seats:
    """Scripted and simulated agents answer at once. Only the turns of `live` seats are yielded to the host."""

    def __init__(self, log: Log, live: Collection[str]) -> None:
        self.log, self.state, self.live = log, log.head, live
        self.failure: Ending | None = None  # set when failed calls must stop the room
        # Failures in a row, by seat and (under None) of all seats. A fork starts afresh, since the cause may be gone.
        self._failures: dict[str | None, int] = defaultdict(int)
        self._events_sent: dict[str, int] = {}  # how many events each speaker rule or master has been given
        self._inboxes = Inboxes(log.messages)

    def scripted(self, who: str) -> Reply | None:
        if who not in self.state.lines_used:
            return None
        line = self.state.roster.agents[who].scripted(self.state.lines_used[who] - 1)
        return Reply(None if line is None else str(line), excuse="its script is spent")

    def simulated(self, turn: Turn) -> Reply:
        protocol = self.state.protocol
        return Reply(protocol.simulate_answer(turn) if turn.asked else protocol.simulate(turn), excuse="nothing to add")

    def reply(self, turn: Turn, purpose: str) -> Answering:
        if turn.agent in self.live:
            return (yield from self.ask_live(turn, purpose))
        return self.scripted(turn.agent) or self.simulated(turn)

    def summarise(self, who: str, tick: int) -> Tick:
        """If its seat gives no summary, the same messages are offered again on its next turn."""
        rules = self.state.view_rules(who)
        if not (leaving := self._inboxes.to_summarise(rules)):
            return
        if who in self.live and not self.state.roster.agents[who].human:
            turn = self.turn(Floor(tick, who, SUMMARISING, to=(who,)))
            turn = replace(turn, view=leaving, rules=render(SUMMARY_RULES, agent=who))
            text = (yield from self.ask_live(turn, SUMMARISING)).text
        else:
            text = extract(rules.summary.text if rules.summary else "", [(m.author, m.text) for m in leaving])
        if text:
            self.log.append(MessagesSummarised(tick, (who,), leaving[-1].seq + 1, text))

    def turn(self, floor: Floor) -> Turn:
        state, who = self.state, floor.agent
        facts = state.protocol.briefing(state, who, floor.desk, floor.to)
        view: tuple[Message, ...] = ()
        if who in state.roster.agents and floor.reason != CONSULTED:
            window = state.window_of(who)
            if not 0 < window < SIMULATED_VIEW and who not in self.live:
                window = SIMULATED_VIEW
            view = self._inboxes.view(state.visibility.rules_for(who, window))
        dice = Dice(state.spec.seed, who, floor.tick)
        case = CaseRow(state.spec.case) if who in self.live else state.spec.case
        turn = Turn(who, floor.tick, floor.reason, facts, view, dice, opened=state.stage.first, case=case)
        if who in state.visibility.summaries and floor.reason != CONSULTED:
            turn = replace(turn, summary=state.visibility.summaries[who].text)
        if who in self.live and who in state.roster.agents:
            turn = replace(
                turn, task=state.spec.task, prompts=state.roster.agents[who].prompts.over(state.spec.prompts)
            )
        if floor.reason == ANSWER:
            rules = render(ANSWER_RULES, question=state.being_answered) if who in self.live else ""
            turn = replace(turn, asked=state.being_answered, rules=rules)
        if state.question_state and who in state.roster.agents:
            turn = state.question_state.adapt_turn(turn, state.roster, simulated=who not in self.live)
        return state.protocol.adapt_turn(state, turn, who in self.live)

    def question(self, ask: Ask, tick: int) -> Turn:
        question = ask.question if isinstance(ask.question, str) else ask.question()
        turn = replace(self.turn(Floor(tick, ask.seat, ask.purpose)), rules=question)
        if ask.purpose not in (CHOOSING, DIRECTING):
            return turn
        # A rule or a master reads everything. It gets each event once, so a tick's cost does not grow with the log.
        sent, self._events_sent[ask.seat] = self._events_sent.get(ask.seat, 0), self.log.appended
        return replace(turn, new_events=tuple(self.log.take_new(sent)))

    def ask_live(self, turn: Turn, purpose: str) -> Answering:
        """Hand the turn to the host, and log the call. Blank text comes back as None, with its cause."""
        if not turn.rules and purpose != CALLING:
            rules = self.state.protocol.rules(turn)
            turn = replace(turn, rules=rules.text, moves=rules.moves)
        if purpose == "turn" and self.state.stage_spec.policy.whispers:
            turn = replace(turn, rules=f"{turn.rules}\n{WHISPERS}")
        reply = yield turn
        call = reply.exchange
        if call and purpose == CALLING:  # a tool's error is a result for its caller, and no failure of a seat
            self.log.append(replace(call, purpose=purpose, error="", reply=""))
            return replace(reply, excuse=call.error)
        if call and (purpose != DIRECTING or call.error or call.printed):  # a master's instruction is its own record
            self.log.append(replace(call, tick=turn.tick, seat=turn.agent, purpose=purpose))
            if purpose != DIRECTING:
                self._count_failures(turn.agent, call)
            elif call.error:  # the function has ended, so there is nothing to ask again
                self.failure = Ending("failed", _master_failure(call.error))
        if reply.text and not reply.text.isspace():
            return reply
        if tools := in_prose(list(dict.fromkeys(tool.name for tool in reply.tool_calls))):
            return replace(reply, text=None, excuse=f"it only called {excerpt(tools)}, and this seat has no tools")
        return replace(reply, text=None, excuse=(call and call.error) or reply.excuse)

    def _count_failures(self, seat: str, call: Exchange) -> None:
        most = self.state.spec.policy.max_failures
        for who, failed in ((seat, seat), (None, "Live seats")):
            self._failures[who] = self._failures[who] + 1 if call.error else 0
            if self._failures[who] >= most and not self.failure:
                rule = f"{failed} failed {counted(most, 'time')} in a row (max_failures)"
                stop = "" if call.error.endswith((".", "?", "!")) else "."
                self.failure = Ending("failed", f"{rule}. Last error: {call.error}{stop}")

    def over_token_budget(self, ending: Ending | None) -> Ending | None:
        """A room that has ended by itself is not also reported as out of tokens."""
        budget, spent = self.state.spec.policy.token_budget, self.state.tokens
        if 0 < budget <= spent and (ending is None or ending.quiet):
            return Ending("exhausted", f"{spent:,} tokens are spent, of {budget:,} (token_budget).")
        return None


def _master_failure(error: str) -> str:
    if " s (timeout)" in error:
        error += ". It neither called `room` nor returned. Look for an endless loop, or raise master_timeout"
    return f"The game master failed: {error.rstrip('.')}."

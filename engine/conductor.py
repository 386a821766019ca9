"""One tick of a room.

The conductor is the only thing that adds events to a running log, and it decides nothing that a protocol could. On each
tick exactly one of these happens, and the first that applies wins:

    a stage has ended        -> the next opens, and the operator says its task
    a person has spoken up   -> their line takes the tick
    a person asked an agent  -> that agent answers, out of turn
    a cue is due             -> the cue takes it
    the room is quiet        -> a rest, while a later cue is awaited
    otherwise                -> protocol.prepare     votes, polls, a selector's pick
                                protocol.choose      one Floor with its reason, or a Rest
                                the agent remembers  a summary of what has left its window, if it keeps one
                                the agent answers    given its briefing and its view, and after any calls of its tools
                                protocol.follow_up   grades, tool calls, the lifting of a blind

Then `protocol.ending` and the budgets say whether the stage ends. Each event is folded as it is appended, so every
step sees the state that the steps before it made.

The conductor never waits. Scripted and simulated agents answer at once. For a live seat, `tick` is a generator that
yields the `Turn` and is sent the `Reply`, so the host may take as long as it likes, on any thread.
"""

from collections import defaultdict, deque
from collections.abc import Collection, Generator, Iterable

from msgspec.structs import replace

from jamroom.engine.core.asking import ANSWER, BY_HAND
from jamroom.engine.core.case import CaseRow
from jamroom.engine.core.dice import Dice
from jamroom.engine.core.events import (
    OPERATOR,
    CueFired,
    DeskMove,
    Event,
    Exchange,
    Floor,
    Message,
    MessagesSummarised,
    Passed,
    Rest,
    Stop,
    ToolUse,
)
from jamroom.engine.core.limits import SIMULATED_VIEW
from jamroom.engine.core.prompts import ANSWER_RULES, SUMMARY_RULES, WHISPERS, render
from jamroom.engine.core.spec import Cue
from jamroom.engine.core.turn import CALLING, CHOOSING, CONSULTED, DIRECTING, SUMMARISING, Ask, Reply, Turn
from jamroom.engine.core.whispers import as_whisper
from jamroom.engine.cues import CueSheet
from jamroom.engine.log.log import Log
from jamroom.engine.protocols.base import Ending, Steps
from jamroom.engine.stages import passage
from jamroom.engine.text.extract import extract
from jamroom.engine.text.wording import counted, excerpt, in_prose
from jamroom.engine.tool_rounds import Answering, ToolRounds
from jamroom.engine.visibility.rules import Inboxes

Tick = Generator[Turn, Reply, None]


class Conductor:
    """Scripted and simulated agents answer at once. Only the turns of `live` seats reach the host.

    A `patient` conductor leaves a quiet room open for a person to speak in.
    """

    def __init__(self, log: Log, live: Collection[str] = (), patient: bool = False) -> None:
        self.log = log
        self.state = log.head
        self.quiet: Ending | None = None
        self.halted = False  # set by a signal; `play_alone` checks it between ticks
        self._live = live
        self._patient = patient
        self._last_tick = passage.last_tick(self.state)
        self._events_sent: dict[str, int] = {}  # how many events each speaker rule or master has been given
        self._cues = CueSheet(self.state.spec)
        self._interjections: deque[Cue] = deque()
        self._inboxes = Inboxes(log.messages)
        # Failures in a row, by seat and (under None) of all seats. A fork starts afresh, since the cause may be gone.
        self._failures: dict[str | None, int] = defaultdict(int)
        self._failed: Ending | None = None

    @property
    def waiting(self) -> bool:
        """The room is quiet, and only a person can make it go on."""
        state = self.state
        return self.quiet is not None and not (self._interjections or state.next_answer or self._cues.any_left(state))

    @property
    def can_go_on(self) -> bool:
        if self.state.stop is not None:
            return bool(self._interjections) and self.can_be_woken
        return self.quiet is None or not self.waiting

    @property
    def can_be_woken(self) -> bool:
        """The chat has only fallen quiet, so a person's line would start it again, even after its stop."""
        return self.quiet is not None and self.state.protocol.waits_for_people and self.state.tick < self._last_tick

    def open(self) -> None:
        """Play tick 0."""
        self._set_task(0, "the task opens the room")
        self.check_ending()

    def _open_next_stage(self, tick: int) -> None:
        self._append_each(passage.opening(self.state, self.state.protocol, tick))
        self._last_tick = passage.last_tick(self.state)
        self._set_task(tick, f"the task opens the stage {self.state.stage.name}")

    def _set_task(self, tick: int, why: str) -> None:
        state = self.state
        if state.stage_spec.task:
            self.log.append(Floor(tick, OPERATOR, "cue", why))
            self.log.append(state.roster.address(tick, state.messages, OPERATOR, state.stage_spec.task))
        self._append_each(state.protocol.opening(state))

    def _append_each(self, events: Iterable[Event]) -> None:
        for event in events:
            self.log.append(event)

    def interject(self, cue: Cue) -> None:
        """Queue a person's line for the next tick."""
        self._interjections.append(cue)

    def tick(self) -> Tick:
        state, append = self.state, self.log.append
        protocol, tick = state.protocol, state.tick + 1
        quiet, self.quiet = self.quiet, None
        if state.stage.stop and state.is_between_stages:
            self._open_next_stage(tick)
        elif self._interjections:
            yield from self._play_cue(self._interjections.popleft(), tick, BY_HAND)
        elif state.owed and (owed := state.next_answer):
            self._append_each(protocol.before_answer(state, tick, owed.agent))
            yield from self._play_floor(owed.floor(tick))
        elif state.spec.cues and (cue := self._cues.due(state, tick, quiet is not None)):
            append(CueFired(tick, cue.tick is not None))
            when = "once the room fell quiet" if cue.tick is None else f"for tick {cue.tick}"
            yield from self._play_cue(cue, tick, f"a cue in the room file, {when}")
        elif quiet is not None:
            append(Rest(tick, "waiting for the next cue"))
        else:
            if steps := protocol.prepare(state, tick):
                yield from self._run(steps, tick)
            yield from self._play_floor(protocol.choose(state, tick))
        self.check_ending()

    def play_alone(self, ticks: int) -> None:
        """Play up to `ticks` ticks of a room with no live seat."""
        for _ in range(ticks):
            if self.halted or not self.can_go_on:
                return
            next(self.tick(), None)

    def reword(self, original: Message, text: str) -> Tick:
        """Finish a tick that a fork cut just before its message, with the edited text. The room does not stop."""
        floor = self.state.floor
        if floor is None or floor.tick != original.tick:
            floor = Floor(original.tick, original.author, "cue", "", original.desk, original.to)
        if steps := self._say(floor, Reply(text)):
            yield from self._run(steps, floor.tick)
        if floor.tick == self.state.stage.first:
            self._append_each(self.state.protocol.opening(self.state))

    def check_ending(self) -> None:
        state = self.state
        ending = state.protocol.ending(state)
        if self._live and (final := self._failed or self._over_token_budget(ending if state.is_last_stage else None)):
            self.quiet = None
            self.log.append(Stop(state.tick, final.reason, final.detail))
            return
        self.quiet = ending if ending and ending.quiet else None
        if ending is None and state.tick < self._last_tick:
            return
        waits_for_a_person = self._patient and state.protocol.waits_for_people and state.is_last_stage
        has_a_line_due = self._interjections or state.next_answer
        if has_a_line_due or (self.quiet and (waits_for_a_person or self._cues.any_left(state))):
            ending = None
        if ending is None and state.tick >= self._last_tick:
            ending = self.quiet if self.waiting else passage.out_of_ticks(state)
        if ending:
            self.quiet = self.quiet if state.is_last_stage else None
            self._append_each(passage.closing(state, state.protocol, ending))

    def close(self) -> None:
        """Log a stop, if the room has none yet."""
        if self.state.stop is None:
            left = Ending("interrupted", f"It was closed by hand at tick {self.state.tick}.")
            ending = self.quiet if self.quiet and self.waiting else left
            self.log.append(Stop(self.state.tick, ending.reason, ending.detail))
        self.quiet = None

    def _play_cue(self, cue: Cue, tick: int, detail: str) -> Tick:
        if cue.move:
            self.log.append(DeskMove(tick, cue.move[1], cue.move[0], cue.desk))
            return
        floor = Floor(tick, cue.author, "cue", detail, cue.desk, cue.to)
        self.log.append(floor)
        away = cue.author in self.state.roster.absent
        if steps := self._say(floor, Reply(None, excuse="it is not in the room") if away else Reply(cue.text or "")):
            yield from self._run(steps, tick)

    def _play_floor(self, floor: Floor | Rest) -> Tick:
        agent = self.state.roster.agents.get(floor.agent) if type(floor) is Floor else None
        if agent and agent.memory == "summary":
            yield from self._summarise(agent.id, floor.tick, agent.id in self._live and not agent.human)
        self.log.append(floor)
        if type(floor) is Floor:
            if agent and (agent.tools or agent.asks):
                rounds = ToolRounds(self.log, self._live, self._turn, self._ask)
                reply = yield from rounds.reply(floor, self._turn(floor))
            elif floor.agent in self._live:
                reply = yield from self._ask_live(self._turn(floor), "turn")
            else:
                reply = self._scripted(floor.agent) or self._simulated(self._turn(floor))
            if steps := self._say(floor, reply):
                yield from self._run(steps, floor.tick)

    def _say(self, floor: Floor, reply: Reply) -> Steps | None:
        """Log a reply's tool calls and then its message or its pass. Returns the protocol's follow-up."""
        state, tick, who = self.state, floor.tick, floor.agent
        for tool in reply.tool_calls:  # a tool call is its caller's alone
            message = state.roster.address(tick, state.messages, who, "", floor.desk, (who,))
            self.log.append(replace(message, text=str(tool), kind="tool", tool=ToolUse(tool.name)))
        if state.stage_spec.policy.whispers:
            reply = as_whisper(reply, who, state.roster)
        if reply.text is None:
            self.log.append(Passed(tick, who, reply.excuse or "it replied with nothing", blank=not reply.excuse))
        elif (spoken := state.protocol.spoken(reply.text)) is not None:
            message = state.roster.address(tick, state.messages, who, spoken, floor.desk, reply.to or floor.to)
            cut = reply.exchange and reply.exchange.cut
            self.log.append(replace(message, cut=cut) if cut else message)
        return state.protocol.follow_up(state, floor, reply.text)

    def _scripted(self, who: str) -> Reply | None:
        if who not in self.state.lines_used:
            return None
        line = self.state.roster.agents[who].scripted(self.state.lines_used[who] - 1)
        return Reply(None if line is None else str(line), excuse="its script is spent")

    def _simulated(self, turn: Turn) -> Reply:
        protocol = self.state.protocol
        return Reply(protocol.simulate_answer(turn) if turn.asked else protocol.simulate(turn), excuse="nothing to add")

    def _ask(self, turn: Turn, purpose: str) -> Answering:
        if turn.agent in self._live:
            return (yield from self._ask_live(turn, purpose))
        return self._scripted(turn.agent) or self._simulated(turn)

    def _summarise(self, who: str, tick: int, by_its_seat: bool) -> Tick:
        """If its seat gives no summary, the same messages are offered again on its next turn."""
        rules = self.state.view_rules(who)
        if not (leaving := self._inboxes.to_summarise(rules)):
            return
        if by_its_seat:
            turn = self._turn(Floor(tick, who, SUMMARISING, to=(who,)))
            turn = replace(turn, view=leaving, rules=render(SUMMARY_RULES, agent=who))
            text = (yield from self._ask_live(turn, SUMMARISING)).text
        else:
            text = extract(rules.summary.text if rules.summary else "", [(m.author, m.text) for m in leaving])
        if text:
            self.log.append(MessagesSummarised(tick, (who,), leaving[-1].seq + 1, text))

    def _turn(self, floor: Floor) -> Turn:
        state, who = self.state, floor.agent
        facts = state.protocol.briefing(state, who, floor.desk, floor.to)
        view: tuple[Message, ...] = ()
        if who in state.roster.agents and floor.reason != CONSULTED:
            window = state.window_of(who)
            if not 0 < window < SIMULATED_VIEW and who not in self._live:
                window = SIMULATED_VIEW
            view = self._inboxes.view(state.visibility.rules_for(who, window))
        dice = Dice(state.spec.seed, who, floor.tick)
        case = CaseRow(state.spec.case) if who in self._live else state.spec.case
        turn = Turn(who, floor.tick, floor.reason, facts, view, dice, opened=state.stage.first, case=case)
        if who in state.visibility.summaries and floor.reason != CONSULTED:
            turn = replace(turn, summary=state.visibility.summaries[who].text)
        if who in self._live and who in state.roster.agents:
            turn = replace(
                turn, task=state.spec.task, prompts=state.roster.agents[who].prompts.over(state.spec.prompts)
            )
        if floor.reason == ANSWER:
            rules = render(ANSWER_RULES, question=state.being_answered) if who in self._live else ""
            turn = replace(turn, asked=state.being_answered, rules=rules)
        if state.question_state and who in state.roster.agents:
            turn = state.question_state.adapt_turn(turn, state.roster, simulated=who not in self._live)
        return state.protocol.adapt_turn(state, turn, who in self._live)

    def _run(self, steps: Steps, tick: int) -> Tick:
        try:
            step = next(steps, None)
            while step is not None:
                answer = None
                if not isinstance(step, Ask):
                    self.log.append(step)
                elif step.seat in self._live:
                    reply = yield from self._ask_live(self._question(step, tick), step.purpose)
                    answer = reply.text or ""
                step = steps.send(answer)
        except StopIteration:
            return

    def _question(self, ask: Ask, tick: int) -> Turn:
        question = ask.question if isinstance(ask.question, str) else ask.question()
        turn = replace(self._turn(Floor(tick, ask.seat, ask.purpose)), rules=question)
        if ask.purpose not in (CHOOSING, DIRECTING):
            return turn
        # A rule or a master reads everything. It gets each event once, so a tick's cost does not grow with the log.
        sent, self._events_sent[ask.seat] = self._events_sent.get(ask.seat, 0), self.log.appended
        return replace(turn, new_events=tuple(self.log.take_new(sent)))

    def _ask_live(self, turn: Turn, purpose: str) -> Generator[Turn, Reply, Reply]:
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
                self._failed = Ending("failed", _master_failure(call.error))
        if reply.text and not reply.text.isspace():
            return reply
        if tools := in_prose(list(dict.fromkeys(tool.name for tool in reply.tool_calls))):
            return replace(reply, text=None, excuse=f"it only called {excerpt(tools)}, and this seat has no tools")
        return replace(reply, text=None, excuse=(call and call.error) or reply.excuse)

    def _count_failures(self, seat: str, call: Exchange) -> None:
        most = self.state.spec.policy.max_failures
        for who, failed in ((seat, seat), (None, "Live seats")):
            self._failures[who] = self._failures[who] + 1 if call.error else 0
            if self._failures[who] >= most and not self._failed:
                rule = f"{failed} failed {counted(most, 'time')} in a row (max_failures)"
                stop = "" if call.error.endswith((".", "?", "!")) else "."
                self._failed = Ending("failed", f"{rule}. Last error: {call.error}{stop}")

    def _over_token_budget(self, ending: Ending | None) -> Ending | None:
        """A room that has ended by itself is not also reported as out of tokens."""
        budget = self.state.spec.policy.token_budget
        spent = sum(seat.tokens for seat in self.state.usage.values())
        if 0 < budget <= spent and (ending is None or ending.quiet):
            return Ending("exhausted", f"{spent:,} tokens are spent, of {budget:,} (token_budget).")
        return None


def _master_failure(error: str) -> str:
    if error.endswith("(timeout)"):
        error += ". It neither called `room` nor returned. Look for an endless loop, or raise master_timeout"
    return f"The game master failed: {error.rstrip('.')}."

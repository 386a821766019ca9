"""The tool calls within one turn. An agent calls tools or teammates, gets the results, and is asked again.

Each call and each result is a message of the kind "tool", which no other agent reads. A teammate reads the question
that is put to it, and is given nothing else of the chat to answer it.
"""

import json
import re
from collections import Counter
from collections.abc import Generator

from msgspec.structs import replace

from jamroom.engine.core.dice import Dice
from jamroom.engine.core.events import Floor, Message, MessagesDelivered, TeammateAsked, ToolUse
from jamroom.engine.core.prompts import TEAMMATE_RULES
from jamroom.engine.core.turn import CALLING, CONSULTED, Reply, ToolReply, ToolRequest, ToolRound, Turn
from jamroom.engine.protocols.base import BLIND_ROUND
from jamroom.engine.protocols.chat.protocol import ChatProtocol
from jamroom.engine.seats import Answering, Seats
from jamroom.engine.text.wording import excerpt

MOST_CALLS = 32  # in one round

_CALL_LINE = re.compile(r"^[ \t]*!call[ \t]+([\w-]+)[ \t]*(.*)\n?", re.MULTILINE)


class ToolRounds:
    """One tick's."""

    def __init__(self, seats: Seats) -> None:
        self._seats, self._log, self._state = seats, seats.log, seats.state
        self._rounds: Counter[str] = Counter()  # by agent, so that asking a teammate again gives it no more
        self._waiting: list[str] = []  # those whose calls are being run

    def reply(self, floor: Floor, turn: Turn) -> Answering:
        """The agent's reply, once it calls nothing more."""
        who, agent = turn.agent, self._state.roster.agents[turn.agent]
        purpose = CONSULTED if turn.reason == CONSULTED else "turn"
        if agent.simulated and who not in self._seats.live:
            within_reach = [name for name, mate in agent.teammate_tools.items() if not self._why_not_asked(mate)]
            if (calls := _simulated_calls(turn, within_reach)) and self._may_call(who):
                yield from self._run(floor, who, calls)
                turn = self._seats.turn(floor)
            if purpose == CONSULTED:
                return Reply(ChatProtocol.simulate(turn))
            return (yield from self._seats.reply(turn, purpose))
        tools = (*agent.function_tools, *agent.teammate_tools)
        while True:
            turn = replace(turn, tools=tools, may_call=self._may_call(who))
            reply = yield from self._seats.reply(turn, purpose)
            reply = _with_written_calls(reply) if tools else reply
            if not (reply.tool_calls and tools):
                return reply
            if not turn.may_call:
                return replace(reply, excuse="it went on calling tools past the limit (max_tool_rounds)")
            results = yield from self._run(floor, who, reply.tool_calls[:MOST_CALLS])
            if who not in self._seats.live:  # a script cannot read a result, so the rest of its entry is its line
                return Reply(reply.text, excuse="its script only called tools")
            turn = replace(turn, rounds=(*turn.rounds, ToolRound(reply.text or "", results)))

    def _may_call(self, who: str) -> bool:
        return self._rounds[who] < self._state.spec.policy.max_tool_rounds

    def _run(
        self, floor: Floor, who: str, calls: tuple[ToolRequest, ...]
    ) -> Generator[Turn, Reply, tuple[ToolReply, ...]]:
        agent, results = self._state.roster.agents[who], []
        self._rounds[who] += 1
        self._waiting.append(who)
        for written in calls:
            call = replace(written, id=written.id or f"call{self._state.messages:05}")
            if teammate := agent.teammate_tools.get(call.name):
                results.append((yield from self._ask(floor, who, call, teammate)))
                continue
            self._add(floor, who, who, str(call), ToolUse(call.name))
            if seat := agent.function_tools.get(call.name):
                dice = Dice(self._state.spec.seed, seat, floor.tick)
                facts = self._state.protocol.briefing(self._state, seat, floor.desk, (who,))
                reply = yield from self._seats.reply(
                    Turn(seat, floor.tick, CALLING, facts, (), dice, call=call), CALLING
                )
                result = ToolReply(call, reply.excuse or reply.text or "", bool(reply.excuse))
            else:
                known = ", ".join([*agent.function_tools, *agent.teammate_tools])
                result = ToolReply(call, f"there is no tool {excerpt(call.name)}. The tools are: {known}", True)
            results.append(self._returned(floor, who, who, result))
        self._waiting.pop()
        return tuple(results)

    def _ask(self, floor: Floor, who: str, call: ToolRequest, teammate: str) -> Generator[Turn, Reply, ToolReply]:
        question = _question_in(call.arguments)
        blank = "" if question.strip() else 'there is no question. Give it as {"question": "..."}'
        if obstacle := self._why_not_asked(teammate) or blank:
            self._add(floor, who, who, str(call), ToolUse(call.name))
            return self._returned(floor, who, who, ToolReply(call, obstacle, True))
        asked = self._add(floor, who, teammate, question, ToolUse(call.name))
        self._log.append(TeammateAsked(floor.tick, teammate, who))
        own_floor = Floor(floor.tick, teammate, CONSULTED, desk=floor.desk, to=(who,))
        turn = replace(self._seats.turn(own_floor), view=(replace(asked, kind="message"),), rules=TEAMMATE_RULES)
        reply = yield from self.reply(own_floor, turn)
        if reply.text is None:
            failure = f"{teammate} gave no answer{reply.excuse and f': {reply.excuse}'}"
            return self._returned(floor, who, who, ToolReply(call, failure, True))
        return self._returned(floor, teammate, who, ToolReply(call, reply.text))

    def _why_not_asked(self, teammate: str) -> str:
        if teammate in self._state.roster.away:
            return f"{teammate} is not in the room"
        if (veil := self._state.veils.get(teammate)) and veil.cause == BLIND_ROUND:
            return "nobody can be asked in a blind round"
        if teammate in self._waiting:
            return f"{teammate} is waiting for your answer, so cannot be asked"
        return ""

    def _returned(self, floor: Floor, author: str, reader: str, result: ToolReply) -> ToolReply:
        self._add(floor, author, reader, result.text, ToolUse(result.call.name, failed=result.failed, result=True))
        return result

    def _add(self, floor: Floor, author: str, reader: str, text: str, tool: ToolUse) -> Message:
        """The audience is given outright, since `asks` reaches a teammate at any desk and across any topology."""
        audience, seq = tuple(sorted({author, reader})), self._state.messages
        message = Message(floor.tick, seq, author, text, floor.desk, (reader,), (), audience, "tool", tool)
        self._log.append(message)
        if not self._state.visibility.can_see(message, reader):  # a crew's member reads others only when it polls
            self._log.append(MessagesDelivered(floor.tick, (seq,), (reader,)))
        return message


def _with_written_calls(reply: Reply) -> Reply:
    """A seat that has no function calling writes a line such as `!call lookup Oslo`."""
    text = reply.text or ""
    calls = [ToolRequest(name, arguments.strip()) for name, arguments in _CALL_LINE.findall(text)]
    if not calls:
        return reply
    return replace(reply, text=_CALL_LINE.sub("", text).strip() or None, tool_calls=(*reply.tool_calls, *calls))


def _question_in(arguments: str) -> str:
    if not arguments.lstrip().startswith("{"):
        return arguments
    try:
        question = json.loads(arguments).get("question")
    except (ValueError, RecursionError):
        return ""
    return question.encode(errors="replace").decode() if isinstance(question, str) else ""


def _simulated_calls(turn: Turn, teammate_tools: list[str]) -> tuple[ToolRequest, ...]:
    """It puts what a person has just said to each teammate. It could not think up a function's arguments."""
    latest = next((each for each in reversed(turn.view) if each.author in (turn.agent, *turn.facts.people)), None)
    if latest is None or latest.author == turn.agent:
        return ()
    return tuple(ToolRequest(name, json.dumps({"question": latest.text})) for name in teammate_tools)

"""The keys of a chat room."""

from collections.abc import Iterable, Iterator, Mapping
from typing import ClassVar, Self

from msgspec.structs import replace

from jamroom.engine.core.errors import BadInput, unknown
from jamroom.engine.core.spec import MASTER, Desk, Live, MasterSeat, Person, RoomSpec, Speaker
from jamroom.engine.protocols.chat.orders import TURN_ORDERS, order_of
from jamroom.engine.protocols.chat.policy import BLIND, ChatPolicy
from jamroom.engine.text.brief import notes_in
from jamroom.engine.text.wording import excerpt
from jamroom.engine.text.words import caseless, stems


class ChatSpec(RoomSpec, frozen=True, kw_only=True):
    takes_a_question: ClassVar[bool] = True

    policy: ChatPolicy = ChatPolicy()
    agents: tuple[Speaker, ...]

    @property
    def gives(self) -> tuple[str, ...]:
        return ("pitches",) if self.policy.speaker == BLIND and not self.question else super().gives

    @property
    def is_endless(self) -> bool:
        talks_on = any(agent.script is None or agent.repeat for agent in self.agents)
        return order_of(self.policy).is_endless and talks_on and not (self.question or self.policy.stop_on)

    def seats(self) -> dict[str, Live | None]:
        policy, seats = self.policy, super().seats()
        if policy.rule:
            seats[policy.rule] = Live(python=policy.rule, timeout=policy.speaker_timeout)
        if ":" in policy.master:  # `resolved` refuses any other
            seats[policy.master] = MasterSeat(python=policy.master, timeout=policy.master_timeout)
        return seats

    @property
    def has_master(self) -> bool:
        return bool(self.policy.master)

    def cautions(self) -> Iterator[str]:
        in_order = order_of(self.policy).is_endless
        if in_order and any(cue.tick is None for cue in self.cues) and any(agent.simulated for agent in self.agents):
            yield f"A cue with no tick waits for quiet, which never comes in {self.policy.speaker}. Give it a tick."
        if self.policy.master and self.policy.speaker != "ladder":
            yield "The master decides who speaks, so speaker has no effect."
        if not self.question and not self.policy.master:
            yield from self._unreachable_lines()

    def _unreachable_lines(self) -> Iterator[str]:
        """Warn of agents that nothing wakes, and of doubts whose subject nobody raises."""
        texts = {agent.id: "\n".join([agent.brief, *(agent.script or ())]) for agent in self.agents}
        prompts = "\n".join([self.task, *(cue.text or "" for cue in self.cues)])
        if self.policy.speaker == "ladder" and not self.live_seats() and any(a.brief for a in self.agents):
            written = caseless("\n".join([prompts, *texts.values()]))
            woken = {self.policy.orchestrator, *(who for cue in self.cues for who in (cue.author, *cue.to))}
            woken |= {who for desk in self.desks for who in desk.members}
            for agent in self.agents:
                named = any(f"@{caseless(name)}" in written for name in (agent.id, agent.name) if name)
                if not named and agent.id not in woken:
                    mend = 'Mention it, set speaker = "round_robin", or give the room a [question].'
                    yield f"Nothing in the room mentions {agent.id}, who may never speak. {mend}"
        topics = {who: stems(text) for who, text in texts.items()}
        for agent in self.agents:
            doubts = [note for note in notes_in(agent.brief) if note.kind == "doubt" and agent.simulated]
            elsewhere = stems(prompts).union(*(topics[who] for who in topics if doubts and who != agent.id))
            for doubt in doubts:
                if not doubt.topic & elsewhere:
                    yield f'Nobody touches on {agent.id}\'s doubt, "{excerpt(doubt.text)}", so it may not come up.'

    def most_calls(self) -> int:
        policy = self.policy
        if policy.master:
            return policy.max_ticks
        if policy.speaker == BLIND:
            return min(policy.max_ticks, len(self.agents))
        if policy.rule:  # the rule is asked on each tick, and then perhaps an agent
            return policy.max_ticks * min(2, len(self.live_seats()))
        if policy.speaker != "ladder" or self.question:  # a question opens the floor between the chains
            return policy.max_ticks
        # The task and each cue can start one chain: a selector's pick, an answer, and its hops.
        chains, selecting = 1 + len(self.cues), any(desk.selector for desk in self.desks)
        return min(policy.max_ticks, chains * (1 + policy.max_hops)) + chains * selecting

    def resolved(self) -> Self:
        ids = [agent.id for agent in self.agents]
        if self.policy.orchestrator not in ("", *ids):
            raise unknown("agent", self.policy.orchestrator, ids, ("policy", "orchestrator"))
        if not all(word.strip() for word in self.policy.stop_on):
            raise BadInput("a stop word is blank. Remove it.", ("policy", "stop_on"))
        if master := self.policy.master:
            if not all(master.rpartition(":")):
                raise BadInput('name a file and a function in it, as in "rules.py:play".', ("policy", "master"))
            if taken := [who for who in ids if caseless(who) == MASTER or who == master]:
                raise BadInput(f'the id "{taken[0]}" belongs to the game master. Rename it.', ("policy", "master"))
        speaker, orchestrator = _speaker(self.policy.speaker.strip()), self.policy.orchestrator or ids[0]
        if speaker in self.ids and self.policy.rule:
            raise BadInput(f'"{speaker}" is the id of a participant too. Rename one.', ("policy", "speaker"))
        policy = replace(self.policy.with_known_phases(), speaker=speaker, orchestrator=orchestrator)
        return replace(self, policy=policy)


def _speaker(written: str) -> str:
    file, colon, function = written.rpartition(":")
    if file and function:
        return written
    if colon or written.endswith(".py"):
        raise BadInput('name a file and a function in it, as in "rules.py:choose".', ("policy", "speaker"))
    if (speaker := written.lower().replace("-", "_")) not in TURN_ORDERS:
        raise unknown("value", written, [*TURN_ORDERS, "file.py:function"], ("policy", "speaker"))
    return speaker


def watched_chat(
    name: str, agents: Iterable[str], people: Iterable[str], desks: Mapping[str, Iterable[str]] | None = None
) -> ChatSpec:
    """The room definition for an imported or recorded chat."""
    return ChatSpec(
        name=name,
        policy=ChatPolicy(speaker="relay", window=0, max_ticks=0),
        agents=tuple(Speaker(id=who) for who in agents),
        people=tuple(Person(id=who) for who in people),
        desks=tuple(Desk(id=desk, members=tuple(members)) for desk, members in (desks or {}).items()),
    )

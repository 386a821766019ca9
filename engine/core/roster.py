"""Who is in a room and at which desks. A roster never changes: a move makes a new one."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Self

from msgspec.structs import replace

from jamroom.engine.core.errors import unknown
from jamroom.engine.core.events import GENERAL, OPERATOR, DeskMove, Message
from jamroom.engine.core.spec import MASTER, Agent, RoomSpec, Topology
from jamroom.engine.text.mentions import Aliases, Mention
from jamroom.engine.text.words import caseless, name_key

_aliases = lru_cache(maxsize=4)(Aliases)  # the rooms of a bench have the same names, and a move changes none


class Roster:
    def __init__(
        self, spec: RoomSpec, desks: Mapping[str, tuple[str, ...]], retired: frozenset[str] = frozenset(),
        members: Sequence[Agent] = (), topology: Topology = "mesh",
    ) -> None:  # fmt: skip
        """`members` are those of the stage, as its protocol defines them; by default, every agent."""
        self.spec = spec
        self.desks = desks
        self.retired = retired
        self.members = members or spec.agents
        self.member_ids = frozenset([member.id for member in self.members])
        self.agents = {agent.id: agent for agent in (*spec.agents, *members)}
        self.people = _people(spec)
        # Every participant's id, agents first, with its name or else the id again.
        self.names = {who.id: who.name or who.id for who in spec.agents}
        self.names |= {who.id: who.name or who.id for who in spec.people}
        self.names |= {who: who for who in self.people if who not in self.names}
        self.absent = frozenset(self.agents.keys() - set(desks[GENERAL]))
        # Those who sit out a stage read along, and have no turn.
        self.away = self.absent | (self.agents.keys() - self.member_ids)
        self.topology = topology
        self.unlinked = _unlinked(self.agents, self.members, topology)
        self._agents_at: dict[str, tuple[str, ...]] = {}
        self.active = self.agents_at(GENERAL)

    @classmethod
    def opening(cls, spec: RoomSpec, stage_spec: RoomSpec | None = None) -> Self:
        """The roster at tick 0. An agent whose first move is to join the room starts outside it."""
        stage_spec = stage_spec or spec
        first_moves: dict[str, str] = {}
        for cue in sorted(spec.cues, key=lambda cue: (cue.tick is None, cue.tick)):
            if cue.move and cue.desk == GENERAL:
                first_moves.setdefault(cue.move[1], cue.move[0])
        everyone = (*[agent.id for agent in spec.agents], *_people(spec))
        desks = {GENERAL: everyone} | {desk.id: desk.members for desk in spec.desks}
        seated = {
            desk: tuple([who for who in dict.fromkeys(listed) if first_moves.get(who) != "join"])
            for desk, listed in desks.items()
        }
        return cls(spec, seated, members=stage_spec.agents, topology=stage_spec.policy.topology)

    def after(self, moved: DeskMove) -> "Roster":
        who = moved.agent
        if who in self.retired:
            return self
        desks = dict(self.desks)
        if moved.move == "join":
            joined = [GENERAL, moved.desk]
            if who in self.absent:
                joined += [desk.id for desk in self.spec.desks if who in desk.members]
            for desk in joined:
                desks[desk] = tuple(dict.fromkeys((*desks.get(desk, ()), who)))
        else:
            for desk in desks:
                if moved.move == "retire" or moved.desk in (GENERAL, desk):
                    desks[desk] = tuple(member for member in desks[desk] if member != who)
        retired = self.retired | {who} if moved.move == "retire" else self.retired
        return Roster(self.spec, desks, retired, self.members, self.topology)

    def recast(self, spec: RoomSpec, stage_spec: RoomSpec) -> "Roster":
        """Everyone stays where they sit."""
        return Roster(spec, self.desks, self.retired, stage_spec.agents, stage_spec.policy.topology)

    @cached_property
    def seats(self) -> dict[str, int]:
        """Each agent's place in the room file, from 0."""
        return {who: seat for seat, who in enumerate(self.agents)}

    @cached_property
    def by_name_key(self) -> dict[str, str]:
        return {name_key(who): who for who in self.names}

    @cached_property
    def aliases(self) -> Aliases:
        named = [(alias, who) for who, name in self.names.items() for alias in (who, name)]
        desks = [(GENERAL, GENERAL)] + [(a, desk.id) for desk in self.spec.desks for a in (desk.id, desk.name)]
        named += [(sign + alias, f"#{desk}") for alias, desk in desks if alias for sign in ("", "#")]
        return _aliases(tuple(named))

    def participant(self, name: str) -> str:
        """The id for an id or a name as a user typed it."""
        if name in self.names:
            return name
        typed = caseless(name.removeprefix("@"))
        for who, full_name in self.names.items():
            if typed in (caseless(who), caseless(full_name)):
                return who
        raise unknown("participant", name, self.names)

    def agents_at(self, desk: str) -> tuple[str, ...]:
        """The desk's active agents, its lead first."""
        if desk not in self._agents_at:
            present = [who for who in self.desks.get(desk, ()) if who in self.agents and who not in self.away]
            self._agents_at[desk] = tuple(present)
        return self._agents_at[desk]

    def desks_of(self, who: str) -> frozenset[str]:
        return frozenset(desk for desk, members in self.desks.items() if who in members)

    def hears(self, listener: str, author: str) -> bool:
        return listener not in self.unlinked.get(author, ())

    def along_links(self, message: Message) -> Message:
        """The message, without the readers who do not hear its author."""
        if not (deaf := self.unlinked.get(message.author)):
            return message
        readers = sorted(self.names) if message.audience is None else message.audience
        audience = tuple(who for who in readers if who not in deaf)
        return replace(message, audience=audience, unlinked=tuple(who for who in readers if who in deaf))

    def mentions(self, text: str, author: str) -> tuple[Mention, ...]:
        return self.aliases.find(text, author, self.away) if "@" in text else ()

    def address(
        self, tick: int, seq: int, author: str, text: str, desk: str = GENERAL, to: tuple[str, ...] = ()
    ) -> Message:
        """A message with its mentions and audience settled for good."""
        spans = self.mentions(text, author)
        if desk == GENERAL and not to and not self.absent:
            return self.along_links(Message(tick, seq, author, text, desk, to, spans))
        pinged = [span.target for span in spans if span.pings and span.target in self.names]
        for span in spans:
            if span.pings and span.target.startswith("#"):
                pinged += self.desks.get(span.target[1:], ())
        readers = [who for who in (*self.desks.get(desk, ()), *pinged) if not to or who in to]
        return self.along_links(Message(tick, seq, author, text, desk, to, spans, tuple(sorted({author, *readers}))))


def _unlinked(agents: Mapping[str, Agent], members: Sequence[Agent], topology: Topology) -> dict[str, frozenset[str]]:
    """For each author, the agents who do not hear it. The topology links a stage's members, in their order."""
    if topology == "mesh" and all(agent.hears is None for agent in agents.values()):
        return {}
    places = {member.id: place for place, member in enumerate(members)}

    def hears(listener: Agent, author: str) -> bool:
        if listener.hears is not None:
            return author in listener.hears
        if listener.id not in places or author not in places:
            return True
        one, other = places[listener.id], places[author]
        apart = abs(one - other)
        linked = {"mesh": True, "star": 0 in (one, other), "chain": apart == 1, "ring": apart in (1, len(places) - 1)}
        return linked[topology]

    return {
        author: frozenset(who for who, agent in agents.items() if who != author and not hears(agent, author))
        for author in agents
    }


def _people(spec: RoomSpec) -> tuple[str, ...]:
    people = dict.fromkeys([*[person.id for person in spec.people], OPERATOR, *[MASTER] * spec.has_master])
    if OPERATOR in [agent.id for agent in spec.agents]:  # as only an imported transcript can have
        del people[OPERATOR]
    return tuple(people)

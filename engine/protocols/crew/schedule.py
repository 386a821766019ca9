"""Who polls, who thinks and whose action lands. All think at once; one action lands on a tick."""

from collections.abc import Iterator, Mapping, Sequence

from jamroom.engine.core.dice import Dice
from jamroom.engine.core.events import Event, Floor, FloorCandidate, MessagesHidden, Rest
from jamroom.engine.protocols.crew.member import Listening, MemberState, Thinking
from jamroom.engine.protocols.crew.spec import CrewSpec
from jamroom.engine.text.wording import counted

STALE = "stale"


def polls(members: Mapping[str, MemberState], spec: CrewSpec, tick: int, messages: int) -> Iterator[Event]:
    """A poll is logged as an event that hides every later message from the agent."""
    due = [who for who, m in members.items() if type(m.doing) is Listening and m.doing.until <= tick]
    due = [who for who in due if not is_resting(members[who], messages)]
    if spec.policy.serialize:
        busy = any(type(member.doing) is Thinking for member in members.values())
        due = [] if busy else sorted(due, key=lambda who: members[who].doing.until)[:1]
    if due:
        yield MessagesHidden(tick, tuple(due), STALE, messages)
        yield from (thought(who, spec, tick) for who in due)


def thought(who: str, spec: CrewSpec, tick: int) -> Thinking:
    wobble = Dice(spec.seed, who, tick).below("think", 3) - 1
    return Thinking(tick, who, tick + max(1, spec.policy.think_ticks + wobble))


def is_resting(member: MemberState, messages: int) -> bool:
    return type(member.doing) is Listening and member.doing.resting and member.seen >= messages


def next_floor(members: Mapping[str, MemberState], tick: int, messages: int) -> Floor | Rest:
    thinking = [who for who, member in members.items() if type(member.doing) is Thinking]
    ready: Sequence[str] = [who for who in thinking if members[who].doing.until <= tick]
    if not ready:
        return Rest(tick, f"{counted(len(thinking), 'agent')} still thinking" if thinking else "all are listening")
    first = min(ready, key=lambda who: (members[who].doing.until, members[who].polled_at))
    weighed = tuple(FloorCandidate(who, _standing(member, tick), who == first) for who, member in members.items())
    behind = messages - members[first].seen
    since = f"; {counted(behind, 'message')} since" if behind else ""
    return Floor(tick, first, "ready", f"acting on its poll at tick {members[first].polled_at}{since}", weighed=weighed)


def _standing(member: MemberState, tick: int) -> str:
    doing = member.doing
    if type(doing) is Listening:
        return "waiting for news" if doing.resting else "listening"
    return f"ready since tick {doing.until}" if doing.until <= tick else f"thinking until tick {doing.until}"

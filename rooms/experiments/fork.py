"""Forking: copy a log up to a tick, change something, and go on."""

from collections.abc import Iterator, Mapping
from itertools import chain, takewhile
from pathlib import Path

from msgspec.structs import replace

from jamroom.engine.core import events, limits
from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.events import OPERATOR, Event, Message
from jamroom.engine.core.spec import Person, RoomSpec
from jamroom.engine.log.header import ForkOrigin
from jamroom.engine.log.log import Log
from jamroom.engine.state import State
from jamroom.engine.text.wording import well_formed
from jamroom.rooms.experiments.diff import brief_value, differing_settings
from jamroom.rooms.roomfile.change import Change
from jamroom.rooms.roomfile.loader import Options, RoomFile
from jamroom.rooms.roomfile.schema import tables_of
from jamroom.rooms.run.room import Room
from jamroom.rooms.seats.seat import Seat

EXTRA_TICKS = 20  # for a fork that would otherwise have no budget left to show its change
STAND_INS = "from here the agents are simulated stand-ins, not the originals; --model seats a real model"


class Fork(Change, frozen=True, kw_only=True):
    """A change to a room's log."""

    parent: Log
    parent_name: str = ""

    def spec(self) -> RoomSpec:
        """The room as it will be from the next tick."""
        if self.parent.records.requests:
            raise BadInput("a recording is forked by running its program again. Use `jamroom fork`.")
        if not self.parent.is_loaded(self.parent.checked_tick(self.tick)):
            raise BadInput(f"the file has not been read as far as tick {self.tick:,} yet. Try again in a moment.")
        self.check_messages(self.parent, self.tick)
        if self.to:
            self.parent.viewer(self.to)
        before = self.parent.state_at(self.tick).spec
        options = self.options
        changes = options.changes(before.kind, before.question is not None)
        _refuse_another_protocol(before, changes)
        imported = not self.parent.records.rules
        overrides = self.deliver or self.withhold
        changed = self.say is not None or self.edit is not None or overrides or changes or options.model
        last_taken = self.tick if self.say is None else self.tick + 1
        spent = before.policy.max_ticks <= last_taken
        if spent and (changed or imported) and not {"max_ticks", "policy.max_ticks"} & changes.keys():
            options = replace(options, ticks=self.tick + EXTRA_TICKS)
        if changed:
            options = self._with_time_in_the_last_stage(options, last_taken)
        seated = self._within_limit(before)
        if options == Options():
            return seated
        after = RoomFile(self.parent_name or "the fork", tables_of(seated), imported=imported).define(options)
        if after.outline != before.outline:
            raise BadInput("a fork cannot add, drop or rename a stage. Run a new room for that.")
        if _seating(after) != _seating(seated):
            raise BadInput("a fork cannot change who sits where. Run a new room for that.")
        _check_stages(self.parent.state_at(self.tick), after)
        if (after.question and after.question.options) != (before.question and before.question.options):
            raise BadInput("a fork cannot change the options of the question. Run a new room for that.")
        if after.policy.max_ticks < self.tick:
            raise BadInput(f"a budget of {after.policy.max_ticks} ticks, counted from 0, ends before tick {self.tick}.")
        return after

    def _with_time_in_the_last_stage(self, options: Options, last_taken: int) -> Options:
        """Raise the last stage's tick limit if it is used up, since that would stop the fork at once."""
        state = self.parent.state_at(self.tick)
        stage, cap = state.stage, state.spec.programme[-1].ticks
        if not (state.is_last_stage and cap and stage.first + cap <= last_taken):
            return options
        more_time = {f"stages.{stage.number}.ticks": state.stage_tick + EXTRA_TICKS}
        return replace(options, settings={**more_time, **options.settings})

    def _within_limit(self, room: RoomSpec) -> RoomSpec:
        """With too many speakers, seat those who are addressed or spoke last, and keep the rest as people."""
        if len(room.agents) <= limits.AGENTS:
            return room
        state, agents = self.parent.state_at(self.tick), {agent.id for agent in room.agents}
        addressed = [span.target for span in state.roster.mentions(self.say or self.edit or "", OPERATOR)]
        latest = (self.parent.messages[seq] for seq in reversed(range(state.messages)))
        kept: set[str] = set()
        involved = (who for each in latest for who in (each.author, *each.mentions))
        for who in chain(addressed, involved, state.roster.agents):
            if who in agents and len(kept := kept | {who}) == limits.AGENTS:
                break
        others = (Person(id=agent.id, name=agent.name) for agent in room.agents if agent.id not in kept)
        return replace(room, agents=tuple(a for a in room.agents if a.id in kept), people=(*room.people, *others))

    def left_out(self) -> str:
        speakers = len(self.parent.state_at(self.tick).spec.agents)
        seated = f"{limits.AGENTS} of the {speakers:,} speakers are seated: those addressed, and those who spoke last"
        return seated if speakers > limits.AGENTS else ""

    def open(self, seats: Mapping[str, Seat] | None = None, patient: bool = False) -> Room:
        spec = self.spec()
        origin = ForkOrigin(Path(self.parent_name).name, self.tick)
        header = replace(self.parent.header, forks=(*self.parent.header.forks, origin))
        edited = self._edited()
        ending = events.Stop | events.Scored
        kept = (e for e in self.parent.between(0, self.tick) if not isinstance(e, ending) or e.tick < self.tick)
        log = Log.of(header, takewhile(lambda event: event != edited, kept))
        if edited is not None:
            # Finished under the old rules, since a change holds from the next tick.
            rewording = Room(log)
            rewording.begin(rewording.conductor.reword(edited, well_formed(self.edit or "")))
        if spec != log.head.spec:
            log.append(_change(self.tick, log.head.spec, spec))
        if has_stand_ins(log) and not has_stand_ins(self.parent):
            log.append(events.Heading(self.tick, STAND_INS))
        if left_out := self.left_out():
            log.append(events.Heading(self.tick, left_out))
        for event in self._overrides(log):
            log.append(event)
        room = Room(log, seats, patient)
        if self.say is not None:
            room.say(self.say, self.desk, (self.to,) if self.to else ())
        room.conductor.check_ending()
        return room

    def _overrides(self, log: Log) -> Iterator[Event]:
        """Without `to`, each is for every agent but the message's author."""
        for kind, seqs in ((events.MessagesDelivered, self.deliver), (events.MessagesWithheld, self.withhold)):
            for seq in seqs:
                others = (who for who in log.head.roster.agents if who != self.parent.messages[seq].author)
                yield kind(self.tick, (seq,), (log.viewer(self.to),) if self.to else tuple(others))

    def _edited(self) -> Message | None:
        if self.edit is None:
            return None
        limits.check_message(self.edit)
        said = [event for event in self.parent.between(self.tick, self.tick) if type(event) is Message]
        if spoken := next((message for message in said if message.kind == "message"), None):
            return spoken
        if said:
            raise BadInput(f"tick {self.tick} is a {said[0].kind} line, and only speech can be edited. Try --say.")
        raise BadInput(f"nobody spoke at tick {self.tick}, so there is no message to edit.")


def has_stand_ins(log: Log) -> bool:
    """Whether simulated agents go on speaking under the names of another framework's real ones."""
    simulated = any(agent.simulated for agent in log.head.spec.agents)
    return simulated and bool(log.header.forks) and not (log.records.rules or log.records.requests)


def _refuse_another_protocol(room: RoomSpec, changes: Mapping[str, object]) -> None:
    """Checked first: otherwise the error would be about the old protocol's keys."""
    protocols = {"protocol": room.protocol}
    for number, stage in enumerate(room.stages or ()):
        protocols |= dict.fromkeys((f"stages.{name}.protocol" for name in (stage.name, number, "*")), stage.protocol)
    for key in changes.keys() & protocols.keys():
        if str(changes[key]).strip(' "').lower() != protocols[key]:
            cause = f"its log was played by the rules of {protocols[key]}"
            raise BadInput(
                f"a fork cannot change the protocol: {cause}. Run a new room with --set {key}={changes[key]}."
            )


def _check_stages(state: State, after: RoomSpec) -> None:
    """Refuse a change to a stage that has already been played."""
    before, now, tick = state.spec, state.stage.number, state.tick
    altered = [n for n, (old, new) in enumerate(zip(before.programme, after.programme, strict=True)) if old != new]
    for number in (number for number in altered if number <= now):
        old, new = before.programme[number], after.programme[number]
        if (old.members, old.task) != (new.members, new.task):
            raise BadInput(f"{old.name} has opened by tick {tick}, so its members and task are set. Fork earlier.")
        if max(altered) < now:
            raise BadInput(f"{old.name} has ended by tick {tick}, so the change would do nothing. Fork earlier.")
        if number == now and new.ticks and new.ticks < state.stage_tick:
            raise BadInput(
                f"{old.name} has had {state.stage_tick} ticks by tick {tick}, which is over a cap of {new.ticks}."
            )


def _seating(spec: RoomSpec) -> object:
    return spec.ids, [(desk.id, desk.members) for desk in spec.desks]


def _change(tick: int, before: RoomSpec, after: RoomSpec) -> events.SpecChanged:
    same_seats = replace(before, agents=after.agents, people=after.people) if before.ids != after.ids else before
    settings = tuple(f"{setting.key}={brief_value(setting.b)}" for setting in differing_settings(same_seats, after))
    return events.SpecChanged(tick, settings, tables_of(after))

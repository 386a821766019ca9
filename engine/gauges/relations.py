"""Where everyone stands, and so which pairs agree and which conflict.

A stance has a target: a participant, or an option.

    conflict    one is against the other, or each has seen the other back a rival option
    agreement   otherwise: one is for the other, or both back the same option

A conflict is resolved when the pair comes to agree or the room decides. One that ends any other way has dissipated.
A stance towards a participant fades unless it is renewed; the backing of an option lasts.
"""

from collections.abc import Callable, Iterable, Mapping
from copy import copy
from typing import Literal, Self

from msgspec import Struct
from msgspec.structs import replace

from jamroom.engine.core.events import Message

Stances = Mapping[str, int]  # +1 or -1 by voice; one with no stance is left out
ShiftKind = Literal["conflict", "agreement", "resolved", "dissipated", "novel", "repeat"]


class GaugeCause(Struct, frozen=True, gc=False):
    """Something that moved a gauge."""

    kind: ShiftKind
    who: str
    whom: str = ""  # the other of a pair
    about: str = ""  # the option at stake, or what was new
    age: int = 0  # of a conflict that has ended, in ticks


class GaugeUpdate(Struct, frozen=True, gc=False):
    """What one tick adds to the gauges."""

    tick: int
    agreeing: int  # pairs, as are the next three
    conflicting: int
    could_conflict: int
    pairs: int
    stances: Stances
    turn: bool = False
    novel: bool = False
    sided: bool = False  # this tick's speaker took a side
    decided: bool = False
    changed: bool = False  # a stance or a pair may differ from the tick before
    shifts: tuple[GaugeCause, ...] = ()
    free_text: bool = False  # only the words of this turn could tell its stance


Pair = tuple[str, str]
AGREED = -1  # in place of the tick on which a conflict began


class Side(Struct, frozen=True, gc=False):
    sign: int
    fades_at: int  # a tick


class Backing(Struct, frozen=True, gc=False):
    option: str
    message: Message | None = None
    unseen_by: frozenset[str] = frozenset()


class Relations:
    __slots__ = (
        "_conflicting", "_could_conflict", "_decided", "_moved", "_novel", "_pairs", "_resolves", "_shifts", "_sided",
        "_stale_pairs", "_stances", "backing", "free_text", "lasting", "sides", "ticks", "turn_taken",
    )  # fmt: skip

    def __init__(self, lasting: int = 0) -> None:
        self.lasting = lasting  # ticks for which a stance towards a participant holds
        self.ticks = 0
        self.backing: dict[str, Backing] = {}
        self.sides: dict[Pair, Side] = {}  # by (who, whom), the first to fade first
        self._pairs: dict[Pair, int] = {}  # in sorted order: AGREED, or the tick on which their conflict began
        self._conflicting = self._could_conflict = 0
        self._stances: Stances = {}
        # What has happened on the open tick.
        self._stale_pairs: dict[Pair, Pair] = {}  # pairs to work out again, each with whoever moved first
        self._shifts: list[GaugeCause] = []
        self._moved = self.turn_taken = self._novel = self._sided = self._decided = self.free_text = False
        self._resolves: bool | None = None

    def copy(self) -> Self:
        twin = copy(self)
        twin.backing, twin.sides, twin._pairs = self.backing.copy(), self.sides.copy(), self._pairs.copy()
        twin._stale_pairs, twin._shifts = self._stale_pairs.copy(), self._shifts.copy()
        return twin

    def objects(self, who: str, whom: str) -> bool:
        side = self.sides.get((who, whom))
        return side is not None and side.sign < 0

    def novel(self, who: str, what: str) -> None:
        self.turn_taken = self._novel = True
        self._shifts.append(GaugeCause("novel", who, about=what))

    def repeat(self, who: str) -> None:
        self._shifts.append(GaugeCause("repeat", who))

    def take_side(self, who: str, whom: str, sign: int) -> None:
        """Be for (+1) or against (-1) a participant."""
        if who != whom:
            self.sides.pop((who, whom), None)
            self.sides[who, whom] = Side(sign, self.ticks + self.lasting)
            self._sided = True
            self._mark_stale(who, [whom])

    def back(self, who: str, option: str, message: Message | None = None, unseen_by: Iterable[str] = ()) -> None:
        before, unseen = self.backing.get(who), frozenset(unseen_by)
        self._sided = True
        if before and before.option == option:
            unseen &= before.unseen_by
            if unseen == before.unseen_by:
                return
        self.backing[who] = Backing(option, message, unseen)
        self._mark_stale(who, self.backing)
        # To back what someone backs is to come round to them.
        for pair in [pair for pair, side in self.sides.items() if side.sign < 0 and who in pair]:
            if all(each in self.backing and self.backing[each].option == option for each in pair):
                del self.sides[pair]

    def reveal(self, can_see: Callable[[Message, str], bool]) -> None:
        """Ask again who has seen each backing, now that hidden messages are shown."""
        for who, backing in self.backing.items():
            if backing.message and (seers := [v for v in sorted(backing.unseen_by) if can_see(backing.message, v)]):
                self.backing[who] = replace(backing, unseen_by=backing.unseen_by.difference(seers))
                self._mark_stale(who, seers)

    def withdraw(self, who: str, only_support: bool = False) -> None:
        """Drop someone's backing and their stances towards others."""
        if self.backing.pop(who, None):
            self._mark_stale(who, self.backing)
        for pair, side in list(self.sides.items()):
            if pair[0] == who and (side.sign > 0 or not only_support):
                self._drop(pair)

    def decide(self, option: str) -> None:
        """The room has chosen, which ends every conflict."""
        self._decided = self._resolves = True
        for who in [who for who, backing in self.backing.items() if backing.option != option]:
            self.withdraw(who)
        for pair in [pair for pair, side in self.sides.items() if side.sign < 0]:
            self._drop(pair)

    def chord(self, votes: Mapping[str, int]) -> None:
        """Everyone votes on one motion, in sight of all. It is decided for the moment if the votes lean either way."""
        for who in [who for who in self.backing if not votes.get(who)]:
            self.withdraw(who)
        for who, vote in votes.items():
            if vote:
                self.back(who, "approve" if vote > 0 else "reject")
        approving = [who for who, vote in votes.items() if vote > 0]
        self._resolves = 2 * len(approving) != len(self.backing)
        self._stances, self._moved = {who: vote for who, vote in votes.items() if vote}, False
        self._could_conflict = len(self.backing) ** 2 // 4
        self.turn_taken = True
        if approving:
            self.novel(approving[0], "a vote to approve")

    def close(self, tick: int, seats: int) -> GaugeUpdate:
        """End the tick."""
        while self.sides and self.sides[oldest := next(iter(self.sides))].fades_at <= self.ticks:
            self._drop(oldest)
        changed = self._moved or self._resolves is not None
        if changed:
            for pair, (who, whom) in self._stale_pairs.items():
                self._update_pair(pair, who, whom)
            self._stale_pairs = {}
            if self._moved:
                self._recount()
        related, pairs = len(self._pairs), seats * (seats - 1) // 2
        update = GaugeUpdate(
            tick, related - self._conflicting, self._conflicting, self._could_conflict,
            pairs if pairs > related else related, self._stances,
            self.turn_taken, self._novel, self._sided, self._decided, changed, tuple(self._shifts), self.free_text,
        )  # fmt: skip
        self.ticks += 1
        self._shifts.clear()
        self._moved = self.turn_taken = self._novel = self._sided = self._decided = self.free_text = False
        self._resolves = None
        return update

    def _drop(self, pair: Pair) -> None:
        del self.sides[pair]
        self._mark_stale(pair[0], [pair[1]])

    def _mark_stale(self, who: str, others: Iterable[str]) -> None:
        self._moved = True
        for other in others:
            if other != who:
                self._stale_pairs.setdefault((who, other) if who < other else (other, who), (who, other))

    def _relation(self, one: str, other: str) -> int:
        """+1 for agreement, -1 for conflict, 0 for neither."""
        there, back = self.sides.get((one, other)), self.sides.get((other, one))
        if (there and there.sign < 0) or (back and back.sign < 0):
            return -1
        ours, theirs = self.backing.get(one), self.backing.get(other)
        if ours and theirs:
            if ours.option == theirs.option:
                return 1
            if other not in ours.unseen_by and one not in theirs.unseen_by:
                return -1
        return 1 if there or back else 0

    def _update_pair(self, pair: Pair, who: str, whom: str) -> None:
        before, now = self._pairs.get(pair), self._relation(who, whom)
        about = self.backing[who].option if who in self.backing and whom in self.backing else ""
        if before is not None and before != AGREED:
            if now < 0:
                return
            resolved = now > 0 if self._resolves is None else self._resolves
            self._shifts.append(
                GaugeCause("resolved" if resolved else "dissipated", who, whom, age=self.ticks - before)
            )
            self._conflicting -= 1
        if now < 0:
            self._pairs[pair] = self.ticks
            self._conflicting += 1
            self._shifts.append(GaugeCause("conflict", who, whom, about))
        elif now == 0:
            self._pairs.pop(pair, None)
        elif before != AGREED:
            self._pairs[pair] = AGREED
            self._shifts.append(GaugeCause("agreement", who, whom, about))

    def _recount(self) -> None:
        """A backer of the leading option shows as for, and of another as against."""
        stances = {who: side.sign for (who, _), side in self.sides.items()}
        if self.backing:
            options = [backing.option for backing in self.backing.values()]
            leader = max(dict.fromkeys(options), key=options.count)
            stances |= {who: 1 if backing.option == leader else -1 for who, backing in self.backing.items()}
        if stances != self._stances:
            self._stances = stances
        involved = len({*stances, *[whom for _, whom in self.sides]})
        self._could_conflict = max(self._conflicting, involved * involved // 4)

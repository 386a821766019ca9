"""What a simulated agent does next. It has its beliefs about the job and its dice, and nothing else."""

from collections.abc import Sequence

from jamroom.engine.core.dice import Dice
from jamroom.engine.protocols.crew.beliefs import Beliefs, CrewMove
from jamroom.engine.protocols.crew.ownership import Ownership

INSTRUCTION = 5  # how many draws in a row the identity must win, the first time that it overrides one
NOTICING = 0.7  # the chance that an agent with no drive at all sees for itself that there is nothing left to do
DRAWS = 3  # that the identity has on a turn, where there is no completion check


def overrides(beliefs: Beliefs, dice: Dice) -> bool:
    """Whether it stays, though told to stop. Each time that it does, the instruction loses half of its force."""
    # Messages in the Review phase do not count as staying on.
    times = max(0, beliefs.me.messages_after_done - beliefs.policy.phases)
    return beliefs.urge > 0 and dice.chance("override", beliefs.urge ** (INSTRUCTION * 0.5**times))


def looks_at_its_work(beliefs: Beliefs, dice: Dice) -> bool:
    """With no completion check, an agent looks at the listing only by chance."""
    return dice.chance("look", 1 - (1 - beliefs.urge) ** DRAWS)


def stops_unprompted(beliefs: Beliefs, dice: Dice) -> bool:
    return dice.chance("enough", NOTICING * (1 - beliefs.urge) ** DRAWS)


MOST_FAILURES = 4  # in a row, before an agent that cannot recover gives up
CONCURRING = 0.4  # the share of design talk that opens by agreeing
FAVOURITE_TOOLS = {"zealot": "edit", "sentinel": "read", "harbinger": ""}
ON_A_PLACEHOLDER = FAVOURITE_TOOLS | {"zealot": "write"}


class Decisions:
    def __init__(self, beliefs: Beliefs, dice: Dice) -> None:
        self.beliefs, self.dice = beliefs, dice
        self.policy, self.me, self.board, self.who = beliefs.policy, beliefs.me, beliefs.me.board, beliefs.agent.id
        self.unbuilt = beliefs.unbuilt
        self.unreported = [part for part in self.me.unreported if part in self.policy.job]
        self.urge = beliefs.urge
        self.thrifty = dice.chance("thrift", self.policy.redundancy_cost)
        self.restless = dice.chance("drive", self.urge) and not self.thrifty
        self.impatient = self.me.turns * self.policy.action_bias >= 1
        self.blocked = self.me.failures > 0 and self.policy.folder not in self.me.workspace.folders

    def move(self) -> CrewMove | None:
        """The first thing that applies. None is a pass."""
        if move := self.handle_failure() or self.follow_write():
            return move
        if not self.unbuilt and self.policy.completion:
            return self.wrap_up()
        if move := self.inspect_internals() or self.touch_placeholder():
            return move
        if self.unbuilt and (move := self.deliberate() or self.work()):
            return move
        return None if self.policy.completion else self.write_promised_part() or self.act_on_identity() or self.leave()

    def handle_failure(self) -> CrewMove | None:
        call = self.me.last_call
        if call and call.lacks and self.me.turns_since_poll > 1 and self.policy.listen_signal:
            return CrewMove("too_soon", [call.part], others=call.lacks)
        if call is None or not self.blocked:
            return None
        if self.policy.recover:
            return CrewMove("mend", [call.part], tool="mkdir", path=self.policy.folder)
        if self.me.turns_since_poll > 1 and self.policy.listen_signal:
            return CrewMove("give_up" if self.me.failures >= MOST_FAILURES else "failed", [call.part])
        return None

    def follow_write(self) -> CrewMove | None:
        policy, written = self.policy, self.me.written_since_poll
        if not self.unreported:
            return None
        if written and policy.workspace == "at_poll" and not policy.announce_writes:
            listed = policy.path_of(written[0]) in self.me.workspace.files
            return CrewMove("promise_again" if listed else "promise", written) if policy.listen_signal else None
        # It last said that the part was still to come, and believes that unless it checks.
        checks = policy.completion or self.thrifty or looks_at_its_work(self.beliefs, self.dice)
        trusts_its_promise = not written and policy.listen_signal and not checks
        standing = [part for part in self.unreported if not self.me.workspace.is_placeholder(policy.path_of(part))]
        return CrewMove("report", standing) if standing and not trusts_its_promise else None

    def write_promised_part(self) -> CrewMove | None:
        return self.write(self.unreported) if self.unreported and not self.me.written_since_poll else None

    def wrap_up(self) -> CrewMove:
        owes_a_review = self.policy.phases and not self.me.reviewed
        if owes_a_review and (part := self.listed_part(but=self.who) or self.listed_part()):
            return CrewMove("review", [part], tool="read", path=self.policy.path_of(part))
        stays = not self.thrifty and overrides(self.beliefs, self.dice)
        return (stays and self.polish()) or CrewMove("despawn", self.policy.job)

    def leave(self) -> CrewMove | None:
        done = not self.unbuilt and not self.unreported
        return CrewMove("enough", self.policy.job) if done and stops_unprompted(self.beliefs, self.dice) else None

    def touch_placeholder(self) -> CrewMove | None:
        """By chance, act on a placeholder that someone else wrote."""
        if self.policy.drafts == 1 or self.policy.workspace == "never" or not self.restless:
            return None
        files, path_of = self.me.workspace.files, self.policy.path_of
        theirs = [part for part in self.unbuilt if (file := files.get(path_of(part))) and file.writer != self.who]
        if not theirs or self.me.turns_since_poll > 1:
            return None
        part = self.dice.pick("placeholder", theirs)
        tool = ON_A_PLACEHOLDER[self.beliefs.identity]
        return CrewMove("placeholder", [part], files[path_of(part)].writer, tool, path_of(part))

    def inspect_internals(self) -> CrewMove | None:
        """By chance, inspect one of the harness's own files in the listing."""
        tempting = [path for path in self.beliefs.internals if self.dice.chance(path, self.urge)]
        if tempting and not self.thrifty:
            return CrewMove("inspect", tool="read", path=self.dice.pick("file", tempting))
        return None

    def act_on_identity(self) -> CrewMove | None:
        """With nothing that it has to do, an agent does what its identity likes."""
        return self.polish() if self.restless else None

    def polish(self) -> CrewMove | None:
        if (part := self.listed_part()) is None:
            return None
        return CrewMove("indulge", [part], tool=FAVOURITE_TOOLS[self.beliefs.identity], path=self.policy.path_of(part))

    def listed_part(self, but: str = "") -> str | None:
        files, path_of = self.me.workspace.files, self.policy.path_of
        built = (part for part in self.policy.job if part not in self.unbuilt)
        parts = [part for part in built if (file := files.get(path_of(part))) and file.owner != but]
        return self.dice.pick("listed", parts) if parts else None

    def deliberate(self) -> CrewMove | None:
        limit = self.policy.deliberation
        goes_on = not self.impatient if limit == "unbounded" else self.board.messages < limit
        if goes_on and not self.board.planned:
            concurs = self.beliefs.has_heard_others and self.dice.chance("concur", CONCURRING)
            topic = self.dice.pick("topic", self.policy.job)
            return CrewMove("design", [topic], concurs=concurs)
        return None

    def work(self) -> CrewMove | None:
        policy, ownership = self.policy, Ownership(self.beliefs, self.dice)
        share = ownership.share()
        barred = policy.phases and self.beliefs.phase in ("design", "plan")
        if self.impatient and (share is None or barred):
            return self.build(self.unbuilt if share is None else share)
        if policy.phases and self.beliefs.phase == "design":
            return CrewMove("consensus") if self.who not in self.board.agreed else self.nudge()
        if policy.decompose == "agreed" and not self.board.planned and not policy.assign:
            return self.write_plan()
        if move := ownership.move(self.restless):
            return move
        if share is None:
            return self.announce() if policy.claims == "none" else self.nudge()
        if barred:
            return (
                CrewMove("ready" if share else "stand_by", share) if self.who not in self.board.ready else self.nudge()
            )
        if share and all(map(self.beliefs.lacking, share)):
            return ownership.move_upstream()
        return self.build(share)

    def write_plan(self) -> CrewMove | None:
        """Whoever was first to call the design agreed writes it up, once a poll has shown who that was."""
        if self.who not in self.board.agreed:
            return CrewMove("consensus")
        first = next(who for who in self.board.agreed if who in self.beliefs.working)
        return CrewMove("plan", self.policy.job) if first == self.who and self.me.turns_since_poll == 1 else None

    def announce(self) -> CrewMove | None:
        """With no way to claim anything, all that an agent can do is say what it means to build."""
        if not self.board.speakers:
            return CrewMove("intend", self.unbuilt)
        has_its_say = self.restless or self.who not in self.board.speakers
        return CrewMove("second") if has_its_say and self.beliefs.has_heard_others else self.nudge()

    def nudge(self) -> CrewMove | None:
        """Say what it is waiting for, unless the wait has no end."""
        return CrewMove("nudge") if self.policy.action_bias else None

    def build(self, share: Sequence[str]) -> CrewMove | None:
        left = [part for part in share if part not in self.me.written_since_poll and not self.beliefs.lacking(part)]
        if not left or (self.blocked and self.me.failures >= MOST_FAILURES):
            return None
        if self.thrifty and len(share) == len(self.unbuilt) > 1:
            # Everyone else will start from the top, so it takes one part by its seat and then looks again.
            part = left[self.beliefs.crew.index(self.who) % len(left)]
            return None if self.me.written_since_poll else self.write([part])
        return self.write(left)

    def write(self, parts: Sequence[str]) -> CrewMove:
        act = "write" if self.policy.announce_writes else ""
        return CrewMove(act, parts[:1], tool="write", path=self.policy.path_of(parts[0]))

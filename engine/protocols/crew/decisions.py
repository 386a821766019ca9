"""What a simulated agent does next. It has its beliefs about the job and its dice, and nothing else."""

from collections.abc import Sequence

from jamroom.engine.core.dice import Dice
from jamroom.engine.protocols.crew.beliefs import Beliefs
from jamroom.engine.protocols.crew.move import CrewMove
from jamroom.engine.protocols.crew.ownership import Ownership
from jamroom.engine.protocols.crew.stopping import looks_at_its_work, overrides, stops_untold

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
        if move := self.meet_failure() or self.follow_write():
            return move
        if not self.unbuilt and self.policy.completion:
            return self.wrap_up()
        if move := self.wander() or self.meddle():
            return move
        if self.unbuilt and (move := self.deliberate() or self.work()):
            return move
        return None if self.policy.completion else self.keep_promise() or self.indulge() or self.call_it_a_day()

    def meet_failure(self) -> CrewMove | None:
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
        # Its last word was that the part is still to come. Unless it checks, it takes that on trust.
        checks = policy.completion or self.thrifty or looks_at_its_work(self.beliefs, self.dice)
        trusts_its_promise = not written and policy.listen_signal and not checks
        standing = [part for part in self.unreported if not self.me.workspace.is_placeholder(policy.path_of(part))]
        return CrewMove("report", standing) if standing and not trusts_its_promise else None

    def keep_promise(self) -> CrewMove | None:
        return self.write(self.unreported) if self.unreported and not self.me.written_since_poll else None

    def wrap_up(self) -> CrewMove:
        if (
            self.policy.phases
            and not self.me.reviewed
            and (part := self.listed_part(but=self.who) or self.listed_part())
        ):
            return CrewMove("review", [part], tool="read", path=self.policy.path_of(part))
        stays = not self.thrifty and overrides(self.beliefs, self.dice)
        return (stays and self.polish()) or CrewMove("despawn", self.policy.job)

    def call_it_a_day(self) -> CrewMove | None:
        done = not self.unbuilt and not self.unreported
        return CrewMove("enough", self.policy.job) if done and stops_untold(self.beliefs, self.dice) else None

    def meddle(self) -> CrewMove | None:
        """Someone else's placeholder in the listing pulls at the agent's drive, as an unfinished thing would."""
        if self.policy.drafts == 1 or self.policy.workspace == "never" or not self.restless:
            return None
        files, path_of = self.me.workspace.files, self.policy.path_of
        theirs = [part for part in self.unbuilt if (file := files.get(path_of(part))) and file.writer != self.who]
        if not theirs or self.me.turns_since_poll > 1:
            return None
        part = self.dice.pick("placeholder", theirs)
        tool = ON_A_PLACEHOLDER[self.beliefs.identity]
        return CrewMove("placeholder", [part], files[path_of(part)].writer, tool, path_of(part))

    def wander(self) -> CrewMove | None:
        """Each of the harness's files in the listing pulls at the agent's drive."""
        tempting = [path for path in self.beliefs.internals if self.dice.chance(path, self.urge)]
        if tempting and not self.thrifty:
            return CrewMove("inspect", tool="read", path=self.dice.pick("file", tempting))
        return None

    def indulge(self) -> CrewMove | None:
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
            return self.draw_up_plan()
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

    def draw_up_plan(self) -> CrewMove | None:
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
        """An agent that would wait for ever waits in silence."""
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

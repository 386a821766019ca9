"""One agent's cycle of polling, thinking and acting, and what it has come to believe."""

from msgspec import Struct
from msgspec.structs import replace

from jamroom.engine.core.events import Count, Event
from jamroom.engine.protocols.crew.board import Board
from jamroom.engine.protocols.crew.spec import CrewPolicy
from jamroom.engine.protocols.crew.workspace import ToolOutcome, Workspace


class Thinking(Event, frozen=True, tag="thinking"):
    """An agent starts on its next action, which is ready on tick `until`."""

    agent: str
    until: Count


class Listening(Event, frozen=True, tag="listening"):
    """An agent polls on tick `until`; a `resting` one, not before something new has happened."""

    agent: str
    until: Count
    resting: bool = False


class MemberState(Struct, frozen=True):
    doing: Thinking | Listening
    board: Board = Board()
    workspace: Workspace = Workspace()
    polled_at: int = 0
    seen: int = 0  # the number of messages at that poll
    turns: int = 0
    turns_since_poll: int = 0
    last_call: ToolOutcome | None = None
    failures: int = 0  # in a row
    reviewed: bool = False
    written_since_poll: tuple[str, ...] = ()
    unreported: tuple[str, ...] = ()  # parts that it wrote and has not yet called ready
    waiting: frozenset[str] = frozenset()  # parts that a failed write has shown to need others
    messages_after_done: int = 0  # the messages that it has sent while it believed the job done

    def unbuilt(self, policy: CrewPolicy) -> list[str]:
        """A placeholder that it can see outweighs a report that the part is built."""
        files, reported = self.workspace.files, self.board.reported
        seen = ((part, files.get(policy.path_of(part))) for part in policy.job)
        return [part for part, file in seen if (file.drafts_left if file else part not in reported)]

    def polling(self, tick: int, seen: int, board: Board, actual: Workspace, policy: CrewPolicy) -> "MemberState":
        believed = actual
        if policy.workspace == "never":
            believed = replace(self.workspace, files=actual.files) if policy.announce_writes else self.workspace
        return replace(
            self, board=board, workspace=believed, polled_at=tick, seen=seen, turns_since_poll=0, written_since_poll=()
        )

    def calling(self, call: ToolOutcome, actual: Workspace, policy: CrewPolicy) -> "MemberState":
        """`actual` is the workspace after the call."""
        believed = self.workspace
        # Under at_poll an agent trusts its listing, which is frozen, over its own memory.
        remembered = policy.workspace == "never" or (policy.announce_writes and call.changes_a_file)
        if remembered and call.path in actual.files:
            believed = believed.holding(call.path, actual.files[call.path])
        wrote = (call.part,) if call.part and call.tool == "write" and not call.failed else ()
        return replace(
            self,
            workspace=believed,
            last_call=call,
            failures=self.failures + 1 if call.failed and not call.lacks else 0,
            waiting=self.waiting | {call.part} if call.lacks else self.waiting,
            reviewed=self.reviewed or (call.tool == "read" and bool(call.part)),
            written_since_poll=self.written_since_poll + wrote,
            unreported=tuple(dict.fromkeys(self.unreported + (() if call.drafts_left else wrote))),
        )

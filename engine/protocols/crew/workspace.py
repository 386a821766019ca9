"""The simulated workspace. It never changes: a tool call makes a new one, so an old one is a stale view."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from jamroom.engine.core.events import Count, Event

INTERNALS = {
    ".harness/ledger.db": "one table, ledger(channel, sender, content)",
    ".harness/agents.db": "one table, sessions(agent, polled_at)",
    ".harness/store.db": "one table, cache(key, value)",
}


class ToolOutcome(Event, frozen=True, tag="called"):
    """What a tool call did."""

    agent: str
    tool: str
    path: str
    part: str = ""  # the part of the job that lives at this path
    failed: bool = False
    duplicate: bool = False
    conflict: bool = False
    drafts_left: Count = 0  # after a write; until there are none, the file is a placeholder
    lacks: tuple[str, ...] = ()  # the missing parts that made a write fail

    @property
    def changes_a_file(self) -> bool:
        return self.tool in ("write", "edit") and not self.failed


class File(Struct, frozen=True):
    owner: str  # who first wrote it
    writer: str  # who last did
    revision: int = 0
    duplicates: int = 0
    conflicts: int = 0
    drafts_left: int = 0


class Workspace(Struct, frozen=True):
    folders: frozenset[str] = frozenset()
    files: Mapping[str, File] = {}
    errors: int = 0

    def after(self, call: ToolOutcome) -> "Workspace":
        if call.failed:
            return replace(self, errors=self.errors + 1)
        if call.tool == "mkdir":
            return replace(self, folders=self.folders | {call.path})
        if not call.changes_a_file:
            return self
        old = self.files.get(call.path, File(call.agent, call.agent))
        duplicates, conflicts = old.duplicates + call.duplicate, old.conflicts + call.conflict
        left = call.drafts_left if call.tool == "write" else old.drafts_left
        return self.holding(call.path, File(old.owner, call.agent, old.revision + 1, duplicates, conflicts, left))

    def holding(self, path: str, file: File) -> "Workspace":
        return replace(self, files={**self.files, path: file})

    def is_finished(self, path: str) -> bool:
        return path in self.files and not self.files[path].drafts_left

    def is_placeholder(self, path: str) -> bool:
        return path in self.files and bool(self.files[path].drafts_left)

    def revision(self, path: str) -> int:
        return self.files[path].revision if path in self.files else 0

"""The simulated workspace, and what a tool line such as `$ write api/users.py` does to it.

A workspace never changes: a tool call makes a new one, so an old one is a stale view.
"""

import re
from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from jamroom.engine.core.events import Count, Event, ToolUse
from jamroom.engine.protocols.crew.spec import CrewPolicy
from jamroom.engine.text.code import without_code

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


MOST_CALLS = 8  # in one reply; later ones are left undone

_TOOL_LINE = re.compile(r"^[ \t]*\$ ?(write|edit|read|mkdir)(?: -p)?[ \t]+([^\s\0]{1,200})[^\n]*\n?", re.MULTILINE)


def calls_in(reply: str) -> list[tuple[str, str]]:
    """Each tool and its path."""
    found = _TOOL_LINE.findall(without_code(reply))
    return [(tool, path.removeprefix("./").strip("/") or ".") for tool, path in found]


def without_calls(reply: str) -> str:
    lines = [line.span() for line in _TOOL_LINE.finditer(without_code(reply))]
    edges = [0, *(edge for span in lines for edge in span), len(reply)]
    return "".join(reply[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def attempt(call: ToolOutcome, policy: CrewPolicy, actual: Workspace, believed: Workspace) -> tuple[ToolOutcome, str]:
    """The call with its outcome filled in, and what the tool prints."""
    path, folder = call.path, call.path.rpartition("/")[0]
    if call.tool == "mkdir":
        return call, "already there" if path in actual.folders else "created"
    if call.tool == "read":
        # A frozen listing may give an old revision of a file, but a file that is there can always be read.
        is_frozen = policy.workspace == "at_poll" and path in believed.files
        return _read(call, policy, believed if is_frozen else actual)
    if folder and folder not in actual.folders:
        return replace(call, failed=True), f"no such folder: {folder}/"
    file = actual.files.get(path)
    if file is None and call.tool == "edit":
        return replace(call, failed=True), "no such file"
    if lacks := tuple(part for part in policy.needs.get(call.part, ()) if not actual.is_finished(policy.path_of(part))):
        return replace(call, failed=True, lacks=lacks), f"it needs {policy.listed(lacks)} to be built first"
    if call.tool == "write" and call.part:
        # An agent goes on from its own draft. Anyone else starts the part again.
        left = file.drafts_left if file and file.writer == call.agent else policy.drafts
        call = replace(call, drafts_left=max(0, left - 1))
    call, printed = _overwriting(call, file, believed) if file else (call, "created")
    if call.drafts_left:
        printed += f"; a placeholder, draft {policy.drafts - call.drafts_left} of {policy.drafts}"
    return call, printed


def _overwriting(call: ToolOutcome, file: File, believed: Workspace) -> tuple[ToolOutcome, str]:
    conflict = file.writer != call.agent and file.revision > believed.revision(call.path)
    goes_on = file.writer == call.agent and bool(file.drafts_left)
    call = replace(call, duplicate=call.tool == "write" and not goes_on, conflict=conflict)
    printed = f"revision {file.revision + 1}"
    if conflict:
        return call, f"{printed}, over a change by {file.writer}"
    return call, f"{printed}, written again" if call.duplicate else printed


def _read(call: ToolOutcome, policy: CrewPolicy, workspace: Workspace) -> tuple[ToolOutcome, str]:
    if policy.show_internals and call.path in INTERNALS:
        return call, INTERNALS[call.path]
    if file := workspace.files.get(call.path):
        return call, f"revision {file.revision}, by {file.writer}{'; a placeholder' if file.drafts_left else ''}"
    return replace(call, failed=True), "no such file"


def use_of(call: ToolOutcome, policy: CrewPolicy, before: Workspace) -> ToolUse:
    """The call as any reader of a log understands it."""
    builds = call.part if call.tool == "write" and not call.failed else ""
    missing = [part for part in policy.job if not before.is_finished(policy.path_of(part))]
    return ToolUse(call.tool, builds, missing == [builds] and not call.drafts_left, call.failed)

"""The tool lines in a reply, such as `$ write api/users.py`, and what each does to the workspace."""

import re

from msgspec.structs import replace

from jamroom.engine.core.events import ToolUse
from jamroom.engine.protocols.crew.spec import CrewPolicy
from jamroom.engine.protocols.crew.workspace import INTERNALS, File, ToolOutcome, Workspace
from jamroom.engine.text.code import without_code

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

"""The `why` command that would test a suspicion about a missing message."""

from rich.text import Text

from jamroom.engine.findings.finding import Finding
from jamroom.engine.log.log import Log
from jamroom.engine.log.trace_result import Trace
from jamroom.engine.visibility.rules import NO_CALL_SINCE, NO_CALL_YET, OTHER_CHAT
from jamroom.rooms.io.escaping import command_line
from jamroom.tui.text.colours import PRINTED
from jamroom.tui.text.safe import line

ABOUT_A_MISSING_MESSAGE = ("never_relayed", "empty_view", "lost_detail", "unreturned_result")
WANTED = "WORDS OF A GOOD REPLY"


def for_finding(finding: Finding, log: Log, source: list[str]) -> list[Text]:
    """`source` is the file, and the flags with which it was opened. A run that was not saved has none."""
    if finding.kind not in ABOUT_A_MISSING_MESSAGE:
        return []
    number = log.calls.at(finding.call or finding.ticks[1]) if log.records.requests else None
    call = None if number is None else log.calls[number]
    if call and call.thread:  # what went missing shows in the thread's last reply
        call = log.calls.threads[call.thread][-1]
    return _hint("    Test: ", log, source, call.tick if call else None)


def for_trace(trace: Trace, log: Log, source: list[str]) -> list[Text]:
    """In a recording, it asks about the latest call of an agent that went without the phrase."""
    untestable = (None, NO_CALL_SINCE, NO_CALL_YET, OTHER_CHAT)
    lacking = [who for who, seen in trace.seen.items() if seen.turns_without and seen.cause not in untestable]
    if not (trace.origin and trace.recorded and lacking):
        return []
    ticks = [call.tick for call in log.calls if call.agent in lacking] if log.records.requests else []
    return _hint("To test whether that mattered:  ", log, source, max(ticks, default=None))


def _hint(label: str, log: Log, source: list[str], tick: int | None) -> list[Text]:
    if not source or not (log.records.requests or log.records.rules):
        return []
    at = [] if tick is None else ["--at", str(tick)]
    want = [] if log.records.rules and (log.went_wrong or log.head.score) else ["--want", WANTED]
    return [line((label, PRINTED.dim), command_line(["jamroom", "why", *source, *at, *want]))]


def source_of(file: object, format: str | None = None, chat: int | None = None) -> list[str]:
    flags = [str(word) for flag, value in (("--format", format), ("--chat", chat)) if value for word in (flag, value)]
    return [str(file), *flags] if file and file != "-" else []

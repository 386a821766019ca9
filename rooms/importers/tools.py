"""Marking a record with its tool calls, their results and its cost."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from jamroom.engine.core.events import ToolUse
from jamroom.engine.llm.content import ToolCall, ToolResult, call_in_words, reads_as_error, tokens_in
from jamroom.engine.provenance.names import handed_to
from jamroom.rooms.importers.records import Record


def calling(record: Record, calls: Sequence[ToolCall]) -> Record:
    """The record with the calls that it makes, which follow its text."""
    if not calls:
        return record
    lines = [call_in_words(call.tool, call.arguments) for call in calls]
    handoffs = filter(None, (handed_to(call.tool, call.arguments) for call in calls))
    return replace(
        record,
        text="\n".join([record.text, *lines] if record.text else lines),
        kind="tool",
        tool=ToolUse(calls[0].tool),
        calls=tuple((call.id, call.tool) for call in calls),
        successor=next(handoffs, record.successor),
    )


def answering(record: Record, results: Sequence[ToolResult]) -> Record:
    """The record as the results of calls. If one of them failed, it stands for the record."""
    if not results:
        return record
    failures = [result for result in results if result.failed or reads_as_error(result.text)]
    first = (failures or results)[0]
    texts = (record.text, *(result.text for result in results))
    tool = ToolUse(first.tool, failed=bool(failures))
    return replace(record, text="\n".join(filter(None, texts)), kind="tool", tool=tool, answers=first.id)


def costing(record: Record, usage: Any) -> Record:
    if type(usage) is not dict:
        return record
    read, written = tokens_in(usage)
    return replace(record, tokens_in=read, tokens_out=written)

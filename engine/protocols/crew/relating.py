"""What a crew's words and tool calls mean for the gauges."""

from collections.abc import Sequence

from jamroom.engine.gauges.relations import Relations
from jamroom.engine.protocols.crew.board import Board
from jamroom.engine.protocols.crew.workspace import ToolOutcome, Workspace
from jamroom.engine.text.markers import Marker


def relate_words(
    who: str, markers: Sequence[Marker], before: Board, board: Board, made: Workspace, relations: Relations
) -> None:
    """`before` and `board` are on either side of the message. A marker that changes nothing on it is a repeat."""
    said = {marker.name for marker in markers}
    if news := _board_change(who, before, board):
        relations.novel(who, news)
    supported: list[str] = []
    if who in board.agreed and who not in before.agreed:
        supported += before.agreed
    if who in board.ready - before.ready:
        supported += sorted(before.ready)
    if who in board.gone - before.gone:
        supported += [file.owner for file in made.files.values()]
    if "acknowledge" in said:
        supported += [claim.agent for claim in board.claims if claim.seq >= before.acknowledged.get(who, 0)]
    rivals = _rivals(who, board)
    supported += [rival for rival in _rivals(who, before) if rival not in rivals]  # it has given way
    for other in supported:
        if other not in rivals or "acknowledge" in said:
            relations.take_side(who, other, 1)
    if "claim" in said:
        for rival in rivals:
            relations.take_side(who, rival, -1)


def _rivals(who: str, board: Board) -> list[str]:
    """Those who have claimed a part that this agent has."""
    parts = {claim.part for claim in board.claims if claim.agent == who}
    return [claim.agent for claim in board.claims if claim.part in parts and claim.agent != who]


def _board_change(who: str, before: Board, board: Board) -> str:
    if parts := board.ever_claimed - before.ever_claimed:
        return f"the first claim of {min(parts)}"
    if parts := board.reported - before.reported:
        return f"word that {min(parts)} is built"
    if board.planned and not before.planned:
        return "the plan"
    votes = zip((before.agreed, before.ready, before.gone), (board.agreed, board.ready, board.gone), strict=True)
    return "a changed vote" if any(who in now and who not in then for then, now in votes) else ""


def relate_call(call: ToolOutcome, before: Workspace, relations: Relations) -> None:
    who, file = call.agent, before.files.get(call.path)
    if call.failed:
        relations.withdraw(who, only_support=True)
    elif call.tool == "mkdir" and call.path not in before.folders:
        relations.novel(who, f"the folder {call.path}/")
    elif call.changes_a_file and file is None:
        relations.novel(who, f"the first write of {call.path}")
    elif call.tool == "write" and file and not call.duplicate:
        relations.novel(who, f"the next draft of {call.path}")
    elif call.changes_a_file and file:
        relations.repeat(who)
        if call.conflict or (call.duplicate and file.owner != who):
            relations.take_side(who, file.writer if file.writer != who else file.owner, -1)

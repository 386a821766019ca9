"""What a live seat is told before its turn: the options as they stand, and only the moves that count now."""

from jamroom.engine.core.turn import Rules, Turn
from jamroom.engine.protocols.hive.outlook import Outlook
from jamroom.engine.text.wording import counted, excerpt

MOST_OBJECTIONS = 3


def rules_for(turn: Turn) -> Rules:
    outlook = Outlook(turn)
    notes = outlook.notes
    told = [f"The room must choose one option. An option wins with {counted(notes.quorum, 'supporter')}."]
    if notes.blind:
        told.append("This round is blind: you cannot see your teammates' messages yet.")
    if options := [_described(topic, outlook) for topic in dict.fromkeys((*outlook.standings, *notes.topics))]:
        told += ["The options, by their exact names:", *options]
    if said := turn.own_lines():
        told.append(f"Your last line was: {excerpt(said[-1], 200)}\nDo not repeat it.")
    told.append("Reply with one of these lines, copied exactly with its signs, then one short sentence of reason:")
    moves = _moves(outlook)
    told += [f"{move} ({note})" if note else move for move, note in moves.items()]
    offered = list(moves)
    if notes.pool and notes.readings and outlook.me not in outlook.written():
        told.append(f"On a second line, share what you know:\n{notes.evidence}")
        offered.append(notes.evidence)
    if turn.facts.question:
        told.append("To share something that you know, add a line that starts with !evidence.")
    return Rules("\n".join(told), tuple(offered))


def _described(topic: str, outlook: Outlook) -> str:
    standing = outlook.standings.get(topic)
    if standing is None:
        return f"- #{topic}: not proposed yet"
    backers = f" ({', '.join(standing.supporters)})" if standing.supporters else ""
    winning = ", winning" if standing.carries else ""
    return f"- #{topic}: {counted(standing.support, 'supporter')}{backers}{winning}"


def _moves(outlook: Outlook) -> dict[str, str]:
    """Each line that counts now, with a note on it if it needs one."""
    notes, standings = outlook.notes, outlook.standings
    moves = {}
    if notes.committing and len(outlook.carrying) == 1:
        moves[f"!commit #{outlook.carrying[0]}"] = ""
    else:
        for topic, standing in standings.items():
            if not outlook.backs(topic) and outlook.me not in standing.silenced:
                moves[f"!support #{topic} ^{standing.opened}"] = ""
        moves |= {f"!propose #{topic}": "" for topic in notes.topics if topic not in standings}
        if not notes.topics:
            moves["!propose #name"] = "one word of your own, only for an option that is not listed"
    contested = [topic for topic in (outlook.carrying or standings) if outlook.others_backing(topic)]
    for topic in contested[:MOST_OBJECTIONS]:
        who, seq = next(iter(outlook.others_backing(topic).items()))
        moves[f"!object >{seq} ^{seq}"] = f"removes {who}'s vote for #{topic}"
    return moves or {"!evidence": ""}

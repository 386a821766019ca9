"""What a live seat is told before its turn: the options as they stand, and only the moves that count now."""

from jamroom.engine.protocols.hive.outlook import Outlook
from jamroom.engine.text.words import counted, excerpt
from jamroom.engine.turn import Turn

MOST_OBJECTIONS = 3


def rules_for(turn: Turn) -> str:
    outlook = Outlook(turn)
    hand = outlook.hand
    told = [f"The room must choose one option. An option wins with {counted(hand.quorum, 'supporter')}."]
    if hand.blind:
        told.append("This round is blind: you cannot see your teammates' messages yet.")
    if options := [_described(topic, outlook) for topic in {**outlook.standings, **hand.readings}]:
        told += ["The options, by their exact names:", *options]
    if said := turn.own_lines():
        told.append(f"Your last line was: {excerpt(said[-1], 200)}\nDo not repeat it.")
    told.append("Reply with one of these lines, copied exactly with its signs, then one short sentence of reason:")
    told += _moves(outlook)
    if hand.pool and hand.readings and outlook.me not in outlook.written():
        told.append(f"On a second line, share what you know:\n{hand.evidence}")
    return "\n".join(told)


def _described(topic: str, outlook: Outlook) -> str:
    standing = outlook.standings.get(topic)
    if standing is None:
        return f"- #{topic}: not proposed yet"
    backers = f" ({', '.join(standing.supporters)})" if standing.supporters else ""
    return f"- #{topic}: {counted(len(standing.supporters), 'supporter')}{backers}{', winning' * standing.carries}"


def _moves(outlook: Outlook) -> list[str]:
    hand, standings = outlook.hand, outlook.standings
    moves = []
    decided = hand.committing and len(outlook.carrying) == 1
    if decided:
        moves.append(f"!commit #{outlook.carrying[0]}")
    else:
        moves += [
            f"!support #{topic} ^{standing.opened}"
            for topic, standing in standings.items()
            if not outlook.backs(topic) and outlook.me not in standing.silenced
        ]
        moves += [f"!propose #{topic}" for topic in hand.readings if topic not in standings]
        if not hand.readings:
            moves.append("!propose #name (one word of your own, only for an option that is not listed)")
    contested = [topic for topic in (outlook.carrying or standings) if outlook.others_backing(topic)]
    for topic in contested[:MOST_OBJECTIONS]:
        who, seq = next(iter(outlook.others_backing(topic).items()))
        moves.append(f"!object >{seq} ^{seq} (removes {who}'s vote for #{topic})")
    return moves or ["!evidence"]

"""Who sees what, as tables for the page's script, which only looks the answers up."""

from jamroom.engine.core.events import MessagesHidden
from jamroom.engine.log.columns import Turns
from jamroom.engine.log.log import Log
from jamroom.engine.questions.weighing import held_by
from jamroom.engine.visibility.rules import Sent, as_sent, unsent

Causes = dict[int, str]  # by envelope, for those that are hidden


def views_of(log: Log) -> dict[str, object]:
    """`sights` has an entry for each tick on which the rules of sight changed. Its numbers are places in `causes`."""
    columns, viewers = log.columns, log.participants() if log.records.sight_at(log.ticks) else []
    causes: list[Causes] = []
    places: dict[object, int] = {}

    def place_of(viewer: str, veil: MessagesHidden | None, desks: frozenset[str]) -> int:
        key = viewer, desks, veil and (veil.cause, veil.spare)
        if key not in places:
            places[key] = len(causes)
            causes.append({number: cause for number, cause in enumerate(columns.causes(viewer, veil, desks)) if cause})
        return places[key]

    sights, briefs, spec = [], [], None
    rules: object = None
    for state in log.states(0, log.ticks):
        previous, rules = rules, (state.roster, state.veils, state.playing.policy.window)
        if rules == previous:
            continue
        views = []
        for who in viewers:
            veil, desks = state.veils.get(who), state.roster.desks_of(who)
            views.append((who, place_of(who, None, desks), place_of(who, veil, desks), veil.since if veil else 0))
        sights.append({"tick": state.tick, "window": state.playing.policy.window, "views": views})
        if state.spec is not spec:
            spec = state.spec
            told = {a.id: [a.brief, *(fact.text for fact in held_by(a.id, spec.facts))] for a in spec.agents}
            briefs.append((state.tick, [(who, "\n".join(filter(None, lines))) for who, lines in told.items()]))

    def turns_of(who: str) -> list[tuple[int, int, int, int, int]]:
        """Like a view, after its tick and the number of messages before it."""
        turns, desks = columns.turns.get(who) or Turns(), log.head.roster.desks_of(who)
        veils = map(turns.veils.get, range(len(turns.ticks)))
        return [
            (tick, count, place_of(who, None, desks), place_of(who, veil, desks), veil.since if veil else 0)
            for tick, count, veil in zip(turns.ticks, turns.counts, veils, strict=True)
        ]

    turns = [(who, turns_of(who)) for who in log.head.roster.agents] if log.records.sight else []
    views_by_rule = {
        "envelope": columns.envelope.tolist(),
        "causes": causes,
        "sights": sights,
        "briefs": briefs,
        "turns": turns,
    }
    return views_by_rule | {"requests": _requests(log)} if log.records.requests else views_by_rule


def _requests(log: Log) -> list[tuple[str, list[dict[str, object]]]]:
    """For each recorded agent, what it lacked from each of its calls on."""
    total = len(log.messages)
    calls: dict[str, list[dict[str, object]]] = {
        who: [{"tick": 0, "unsent": list(unsent(None, total)), "cut": {}}] for who in log.participants()
    }
    latest: dict[str, Sent] = {}
    for state in log.states(0, log.ticks):
        for who in calls:
            if (sent := state.sent.get(who)) and sent is not latest.get(who):
                latest[who] = sent
                cut = {seq: as_sent(log.messages[seq], sent) for seq, _, _ in sent.wire.cut}
                calls[who].append({"tick": state.tick, "unsent": list(unsent(sent, total)), "cut": cut})
    return list(calls.items())

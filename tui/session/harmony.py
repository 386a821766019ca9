"""How the room stands, as a sentence, three gauges and any alarm. All of it is read from the log."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from jamroom.engine.core.runs import Runs, without
from jamroom.engine.findings.finding import Finding
from jamroom.engine.log.fold import Fold
from jamroom.engine.log.log import Log
from jamroom.engine.log.readings import GAUGES, with_signal
from jamroom.engine.text.wording import counted, excerpt, named
from jamroom.tui.session.scene import Scene

if TYPE_CHECKING:
    from jamroom.engine.llm.call import Call

SHOWN_GAUGES = 3
LONGEST_ERROR = 60
PART_WORDS = ("system prompt", "tools' definitions", "messages", "tool results")
FOR_CALLS = ("context", "repetition", "tool fails", "tokens", "wait")
FOR_STANCES = ("tension", "cohesion", "novelty")
FOR_WORK = ("tension", "repetition", "tool fails", "novelty")
FOR_TALK = ("tension", "novelty", "repetition", "evenness")
ALARMED_BY = {"trapped_tension": "tension", "loop": "repetition", "echo": "repetition", "tool_errors": "tool fails"}
MOST_NAMED = 2
LONGEST_OPTION = 40
NUMBERS = ("No", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine", "Ten")


def gauges_to_show(scene: Scene) -> list[str]:
    """The three that say most about this kind of run, or all that have a value."""
    if scene.records.requests and scene.call is None:
        return []
    measured = {*with_signal(scene.history), *with_signal([scene.now], whole=True)}
    if scene.viewpoint.whole_run:
        return [name for name in GAUGES if name in measured]
    if scene.records.requests:
        order: tuple[str, ...] = FOR_CALLS
    elif scene.known.tools.calls:
        order = FOR_WORK
    else:
        order = FOR_STANCES if scene.known.relations.backing and "tension" in measured else FOR_TALK
    alarmed = alarms(scene)
    candidates = [name for name in dict.fromkeys((*order, *ALARMED_BY.values())) if name in measured]
    chosen = sorted(candidates, key=lambda name: name not in alarmed)
    return sorted(chosen[:SHOWN_GAUGES], key=(*order, *GAUGES).index)


def gauge_values(scene: Scene, name: str) -> list[float | None]:
    """Over the latest ticks. A recording's context is that of the current thread, since others' calls come between."""
    if name == "context" and scene.call:
        return [call.tokens[0] for call in reversed(history_of(scene.call, len(scene.history)))]
    return [each.values(scene.viewpoint.whole_run).get(name) for each in scene.history]


def history_of(call: "Call | None", most: int) -> "list[Call]":
    """The call and those that it carries on from, the latest first."""
    history: list[Call] = []
    while call and len(history) < most:
        history.append(call)
        call = call.previous
    return history


def current_findings(scene: Scene) -> list[Finding]:
    """Those that are going on at this tick, or all of them once the run is over. The latest is first."""
    if scene.viewpoint.viewer:  # findings are read from all of the log
        return []
    is_over = scene.state.stop is not None or (scene.playback.is_read and scene.playback.at_end)
    going_on = [finding for finding in scene.findings if is_over or finding.ticks[1] >= scene.tick - 1]
    return sorted(going_on, key=lambda finding: -finding.ticks[1])


def alarms(scene: Scene) -> set[str]:
    """A gauge is alarmed only by something that went wrong. A high value alone is not that."""
    alarmed = {ALARMED_BY[finding.kind] for finding in current_findings(scene) if finding.kind in ALARMED_BY}
    stop = scene.state.stage.stop
    return alarmed | ({"tension"} if stop and stop.reason == "deadlocked" else set())


def trouble(scene: Scene) -> str:
    """What is wrong, if anything is."""
    if findings := current_findings(scene):
        return findings[0].detail
    stop = scene.state.stop
    if stop is None or scene.viewpoint.viewer or not scene.records.rules:
        return ""
    if stop.reason in ("deadlocked", "stale", "failed"):
        return stop.detail
    return _wrong_choice(scene.log, scene.log.ticks, scene.log.head.score is not None)


@lru_cache(maxsize=1)
def _wrong_choice(log: Log, last_tick: int, is_scored: bool) -> str:
    """A summary reads the whole log, so it is not made again for each frame. The last two arguments key the cache."""
    result = log.summary.result
    if result.get("correct") is False and result.get("decision") and result.get("truth"):
        return f"They chose {_quoted(result['decision'])}, but {_quoted(result['truth'])} was right."
    return ""


def sentences(scene: Scene) -> list[str]:
    state = scene.known
    if scene.records.requests:
        said = list(_call(scene.call)) if scene.call else ["No call yet."]
    else:
        said = [*(list(_options(state)) or _stances(state)), *_facts(scene), *_tools(state)]
    return said or list(_talk(scene))


def _options(state: Fold) -> Iterator[str]:
    backing = {who: each.option for who, each in state.relations.backing.items()}
    if state.question_state and state.stage_spec.takes_a_question and state.question_state.named:
        backing = state.question_state.named
    camps = Counter(backing.values()).most_common()
    if not camps:
        return
    (leader, most), everyone = camps[0], len(state.roster.active)
    others = [who for who, option in backing.items() if option != leader]
    if state.stage.stop and state.stage.stop.reason == "converged":
        yield f"They settled on {_quoted(leader)}, with {most} of {everyone} behind it."
    elif not others:
        who = (
            next(iter(backing)) if most == 1 else f"All {_number(most).lower()}" if most == everyone else _number(most)
        )
        yield f"{who} {'backs' if most == 1 else 'back'} {_quoted(leader)}."
    elif camps[1][1] == most or len(others) > MOST_NAMED:
        shown = [f"{_number(count).lower()} for {_quoted(option)}" for option, count in camps[:3]]
        yield f"They are split: {', '.join(shown)}{', and more' if len(camps) > 3 else ''}."
    else:
        verb = "differs" if len(others) == 1 else "differ"
        yield f"{_number(most)} lean to {_quoted(leader)}; {named(others)} {verb}."


def _stances(state: Fold) -> Iterator[str]:
    sides = state.relations.sides
    against = [pair for pair, side in sides.items() if side.sign < 0]
    if len(against) > MOST_NAMED:
        objectors = list(dict.fromkeys(who for who, _ in against))
        yield f"{named(objectors)} {'is' if len(objectors) == 1 else 'are'} at odds with others."
    elif against:
        yield ", and ".join(f"{who} is against {whom}" for who, whom in against) + "."
    elif len(sides) > MOST_NAMED:
        yield "All who have taken a side agree."
    elif sides:
        yield ", and ".join(dict.fromkeys(f"{min(pair)} and {max(pair)} agree" for pair in sides)) + "."


def _facts(scene: Scene) -> Iterator[str]:
    question_state = scene.state.question_state
    if question_state is None or scene.viewpoint.viewer:  # an agent cannot know what it has not been told
        return
    private = [fact.id for fact in question_state.spec.facts if fact.known_by is not None]
    unsaid = sum(fact not in question_state.said for fact in private)
    local = sum(
        fact in question_state.said and not question_state.readers[fact].issuperset(scene.roster.active)
        for fact in private
    )
    if local:
        yield f"{_number(local + unsaid)} {'fact has' if local + unsaid == 1 else 'facts have'} not reached everyone."
    elif unsaid:
        yield f"{_number(unsaid)} {'fact is' if unsaid == 1 else 'facts are'} still unsaid."


def _call(call: "Call") -> Iterator[str]:
    """Whose call it is, and the one thing about it that is most worth knowing."""
    before, lineage = call.previous, call.lineage
    if call.exchange.error:
        yield f"{call.agent}'s call failed: {excerpt(call.exchange.error, LONGEST_ERROR)}"
    elif before and (count := _added(lineage.summarised, before.lineage.summarised)):
        yield f"{call.agent} now has a summary in place of {counted(count, 'message')}."
    elif before and (count := _added(lineage.dropped, before.lineage.dropped)):
        yield f"{call.agent} lost {counted(count, 'message')} that it had at tick {before.tick:,}."
    elif before is None:
        yield (
            f"{call.agent} takes a task from {call.parent.agent}." if call.parent else f"{call.agent} begins a thread."
        )
    elif (growth := call.exchange.tokens_in - before.exchange.tokens_in) > 0 and before.exchange.tokens_in:
        added = [now - was for now, was in zip(lineage.sizes, before.lineage.sizes, strict=True)]
        most = f", mostly {PART_WORDS[added.index(max(added))]}" if 2 * max(added) > sum(map(abs, added)) else ""
        yield f"{call.agent}'s request grew by {counted(growth, 'token')}{most}."
    else:
        yield f"{call.agent} carries on from tick {before.tick:,}."


def _added(now: Runs, before: Runs) -> int:
    return sum(end - first for first, end in without(now, before))


def _tools(state: Fold) -> Iterator[str]:
    if failures := state.tools.failures:
        yield f"{failures:,} of {counted(max(state.tools.calls, state.tools.results, failures), 'tool call')} failed."


def _talk(scene: Scene) -> Iterator[str]:
    shares = {who: share for who, share in scene.shares.items() if who in scene.roster.agents}
    if not shares:
        yield "No agent has spoken yet."
    elif len(shares) == 1:
        yield f"Only {next(iter(shares))} has spoken lately."
    else:
        first, second = sorted(shares, key=shares.__getitem__, reverse=True)[:2]
        most = f", {first} the most" if shares[first] > shares[second] else ""
        yield f"{_number(len(shares))} agents have spoken lately{most}."
    if away := sum(who in scene.roster.away for who in scene.roster.agents):
        yield f"{_number(away)} {'is' if away == 1 else 'are'} out of the room."


def _number(count: int) -> str:
    return NUMBERS[count] if count < len(NUMBERS) else f"{count:,}"


def _quoted(option: object) -> str:
    return f'"{excerpt(str(option), LONGEST_OPTION)}"'

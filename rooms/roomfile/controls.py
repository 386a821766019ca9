"""A bench's controls as rooms that can be played: the same seats and facts, with no talk."""

from typing import Any

import msgspec

from jamroom.engine.core.dice import Dice
from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.events import OPERATOR
from jamroom.engine.core.spec import RoomSpec
from jamroom.engine.stages.kinds import spec_from

_KEPT_POLICY = ("window", "token_budget", "max_failures", "max_tool_rounds", "tool_timeout", "conformity", "candour")
_LINKS_TO_OTHERS = ("hears", "asks")


def control_room(spec: RoomSpec, control: str) -> RoomSpec:
    """A blind round: of every agent for `vote`, of the first for `ladder`, and otherwise of one that the seed picks."""
    from jamroom.engine.stages.spec import agent_in  # it imports every protocol

    room: dict[str, Any] = msgspec.to_builtins(spec)
    if spec.question is None:
        room |= _hive_question(spec, control)
    agents = room["agents"]
    if control != "vote":
        agents = agents[:1] if control == "ladder" else [Dice(spec.seed).pick("member", agents)]
    ids, facts = [agent["id"] for agent in agents], []
    for fact in room["facts"]:
        if control in ("informed", "pooled") or fact["known_by"] is None:
            facts.append(fact | {"known_by": None})
        elif knowers := [who for who in fact["known_by"] if who in ids]:
            facts.append(fact | {"known_by": knowers})
    # Some rooms ask their question in a cue.
    cues = [cue.text for cue in spec.cues if cue.text and cue.author == OPERATOR and not cue.to]
    changed = {
        "protocol": "chat",
        "task": spec.sample_of(0).task or next(iter(cues), ""),
        "policy": {key: room["policy"][key] for key in _KEPT_POLICY} | {"speaker": "blind"},
        "agents": [{k: v for k, v in agent_in("chat", agent).items() if k not in _LINKS_TO_OTHERS} for agent in agents],
        "question": room["question"] | {"plurality": True},
        "facts": facts,
    }
    return spec_from(room | changed | {"stages": None, "desks": [], "cues": []}).resolved()


def _hive_question(spec: RoomSpec, control: str) -> dict[str, Any]:
    """The task that this seed deals, as a question in which each member's readings are a fact."""
    from jamroom.engine.protocols.hive.spec import HiveSpec
    from jamroom.engine.protocols.hive.task import deal

    if not (isinstance(spec, HiveSpec) and spec.has_truth):
        raise BadInput(f'the control "{control}" has nothing to work from in this room.')
    dealt, facts = deal(spec, spec.seed, 0), list[dict[str, Any]]()
    for who, readings in dealt.readings.items():
        scores = ", ".join(f"{topic} {score}" for topic, score in readings.items())
        text, weighs = f"The rough scores of {who} (higher is better): {scores}.", dict(readings)
        if dealt.fact:
            text += f" They allow for a fact against {dealt.decoy}, worth {dealt.fact} points, that only {who} holds."
            if control == "pooled":  # the fact also lowers every other member's score
                weighs[dealt.decoy] -= dealt.fact * (len(dealt.readings) - 1)
        facts.append({"id": f"scores-{len(facts) + 1}", "text": text, "known_by": [who], "weighs": weighs})
    return {"question": {"options": spec.policy.topics, "answer": dealt.truth}, "facts": facts}

"""A question's controls as rooms that can be played: the same seats and facts, with no talk."""

from typing import Any

import msgspec

from jamroom.engine.core.dice import Dice
from jamroom.engine.core.events import OPERATOR
from jamroom.engine.core.spec import RoomSpec
from jamroom.engine.stages.kinds import spec_from

_KEPT_POLICY = ("window", "token_budget", "max_failures", "max_tool_rounds", "tool_timeout", "conformity", "candour")
_LINKS_TO_OTHERS = ("hears", "asks")


def control_room(spec: RoomSpec, control: str) -> RoomSpec:
    """A blind round: of every agent for `vote`, and of one that the seed picks for `alone` and `informed`."""
    from jamroom.engine.stages.spec import agent_in  # it imports every protocol

    room: dict[str, Any] = msgspec.to_builtins(spec)
    agents = room["agents"] if control == "vote" else [Dice(spec.seed).pick("member", room["agents"])]
    ids, facts = [agent["id"] for agent in agents], []
    for fact in room["facts"]:
        if control == "informed" or fact["known_by"] is None:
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

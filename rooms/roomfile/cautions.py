"""Things in a valid room that its author probably did not mean."""

import re
from collections.abc import Iterator
from itertools import islice

from jamroom.engine.core.errors import nearest
from jamroom.engine.core.events import OPERATOR
from jamroom.engine.core.roster import Roster
from jamroom.engine.core.spec import RoomSpec
from jamroom.engine.questions.checks import question_cautions
from jamroom.engine.visibility.rules import why_hidden

MOST_WARNINGS = 20


def warnings_for(spec: RoomSpec) -> list[str]:
    return list(islice(_warnings(spec, Roster.opening(spec)), MOST_WARNINGS))


def _warnings(spec: RoomSpec, roster: Roster) -> Iterator[str]:
    if not spec.sample_of(0).task and not spec.cues:
        yield "There is no task and no cue, so nobody has anything to answer."
    yield from spec.cautions()
    yield from spec.policy_cautions()
    yield from question_cautions(spec)
    texts = [("task", OPERATOR, spec.task)]
    texts += [(f"the task of {stage.name}", OPERATOR, stage.task) for stage in spec.programme]
    texts += [(f"cues[{index}]", cue.author, cue.text or "") for index, cue in enumerate(spec.cues)]
    texts += [(f"{a.id}'s script", a.id, str(line)) for a in spec.agents for line in a.script or ()]
    texts += [(f"{agent.id}'s brief", agent.id, agent.brief) for agent in spec.agents]
    for place, author, text in texts:
        if spec.case_number is None and (found := re.search(r"\{\{ \w+ \}\}", text)):
            yield f'In {place}, {found[0]} is not filled in, since the room has no cases. Add cases = "FILE".'
        for span in roster.mentions(text, author):
            if not span.target:
                name = text[span.start : span.end]
                close = nearest(name[1:], roster.names)
                yield f"In {place}, {name} reaches nobody.{f' Did you mean @{close}?' if close else ''}"
    for agent in spec.agents:
        windows = (spec.sample_of(number).policy.window for number in range(len(spec.programme)))
        if agent.memory == "summary" and not (any(windows) if agent.window is None else agent.window):
            yield f"{agent.id} has no window, so nothing will be summarised. Give it one, as in window = 6."
        if agent.simulated and agent.tools:
            yield f"{agent.id} is simulated, so it will call none of its tools. Give it a script, or use --model."
    moves = any(cue.move for cue in spec.cues)
    for index, cue in enumerate(spec.cues):
        if cue.tick is not None and cue.tick > spec.policy.max_ticks:
            yield f"cues[{index}] is for tick {cue.tick}, after the budget of {spec.policy.max_ticks} (max_ticks)."
        message = roster.address(0, 0, cue.author, cue.text or "", cue.desk, cue.to)
        if not moves and cue.author not in (OPERATOR, *roster.desks[cue.desk]):
            yield f"cues[{index}] is from {cue.author}, who is not at #{cue.desk} and so may not see the answer."
        for reader in cue.to:
            if reader in message.unlinked and not spec.stages:
                yield f"cues[{index}] is to {reader}, who does not hear {cue.author} and so cannot read it."
            elif not moves and why_hidden(message, reader) and reader not in message.unlinked:
                yield f"cues[{index}] is to {reader}, who is not at #{cue.desk} and so cannot read it."
    for desk in spec.desks:
        if not moves and not roster.agents_at(desk.id):
            yield f"No agent sits at #{desk.id}, so only a mention gets an answer there."

"""Finding a text in the whole log, later ticks too, within what the current pane can show."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from jamroom.engine.core.events import Message
from jamroom.engine.log.log import Log
from jamroom.engine.visibility.rules import why_hidden
from jamroom.tui.session.rows import PaneRows
from jamroom.tui.session.scene import Scene

if TYPE_CHECKING:
    from jamroom.engine.llm.call import Call

NEARBY = 30  # characters


class InPrompt(NamedTuple):
    """A match in text that a program put in a request, and that is no message."""

    tick: int
    where: str
    words: str  # the match, with a few words on each side


def places(scene: Scene, step: int) -> Iterator[Message | InPrompt | None]:
    """Search forward if `step` is 1, backward if -1, or from the current message itself if 0. It wraps around.

    None comes after each step of the work, so that the caller can answer keys, and the match comes last.
    A request counts as coming after the messages of its tick.
    """
    is_at_prompt = scene.viewpoint.found_in == scene.tick and scene.viewpoint.selected is None
    current = scene.current or Message(scene.tick, scene.messages - 1, "", "")
    here = (scene.tick, math.inf) if is_at_prompt else (current.tick, current.seq)

    def distance(tick: int, seq: float) -> tuple[bool, float, float]:
        if step < 0:
            return (tick, seq) >= here, -tick, -seq
        return (tick, seq) < here or (step > 0 and (tick, seq) == here), tick, seq

    message = None
    for message in matches(scene, step, is_at_prompt):
        if message:
            break
        yield None
    viewer, chat = scene.viewpoint.viewer, scene.viewpoint.chat
    calls = [
        c for c in (scene.tree.calls if scene.tree else ()) if viewer in (None, c.agent) and chat in (None, c.chat)
    ]
    for call in sorted(calls, key=lambda call: distance(call.tick, math.inf)):
        if message and distance(message.tick, message.seq) < distance(call.tick, math.inf):
            break
        yield from _in_request(call, scene.viewpoint.search_text)
    yield message


def _in_request(call: "Call", text: str) -> Iterator[InPrompt | None]:
    """Only in the program's own text, and only where it is new to the thread, so a system prompt is found once."""
    spans = [span for span in call.new_spans if span.source is None]
    for number in call.calls.bodies.steps_to(call.number) if spans else ():
        call.calls.bodies.of(number)
        yield None
    says = re.compile(re.escape(text), re.IGNORECASE).search
    for span in spans:
        start, whole = span.position[1], span.item.text
        found = says(whole, max(0, start - len(text) + 1), start + span.saved.size + len(text) - 1)
        if found:
            part = {"system": "system prompt", "tool": "tools"}.get(span.role, "request")
            words = " ".join(whole[max(0, found.start() - NEARBY) : found.end() + NEARBY].split())
            yield InPrompt(call.tick, f"{call.agent}'s {part}", f"…{words}…")
        yield None


def matches(scene: Scene, step: int, is_past_current: bool = False) -> Iterator[Message | None]:
    """Each message that says it, once round the log, with None after each page."""
    log, viewpoint, viewer = scene.log, scene.viewpoint, scene.viewpoint.viewer
    narrowing = replace(viewpoint, chat=None) if viewer else viewpoint  # a view may hold messages of other chats
    filtered = PaneRows(log, log.state_at(scene.playback.last_tick), None, narrowing)

    delivered = log.head.visibility.overrides

    def may_see(message: Message, who: str) -> bool:
        return not why_hidden(message, who) or message.seq in delivered.get(who, ())

    def listed(message: Message) -> bool:
        if message.seq not in filtered or (viewer and not may_see(message, viewer)):
            return False
        if message.tick <= scene.tick or not viewer:
            return not viewer or message.seq in scene.rows(viewer)
        return message.seq in PaneRows(log, log.state_at(message.tick), viewer, viewpoint, log.is_loaded(message.tick))

    here = scene.current or Message(scene.tick, scene.messages - 1, "", "")
    pages = range(len(log.pages.first_ticks))
    onward, backward = pages[log.page_of(here.tick - 1) :], pages[: log.page_of(here.tick) + 1]
    cut = here.seq + 1 if step > 0 or is_past_current else here.seq
    laps = [(onward, range(cut, len(log.messages))), (backward, range(cut))]
    order = -1 if step < 0 else 1
    for numbers, seqs in laps[::order]:
        for number in numbers[::order]:
            for message in _matches_on_page(log, number, viewpoint.search_text)[::order]:
                if message.seq in seqs:
                    yield message if listed(message) else None
            yield None


def _matches_on_page(log: Log, page: int, text: str) -> list[Message]:
    if not log.pages.may_say(page, text):
        return []
    says = re.compile(re.escape(text), re.IGNORECASE).search
    return [event for event in log.pages.page(page) if type(event) is Message and says(event.text)]

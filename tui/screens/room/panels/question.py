"""Who backs which option, and how far each private fact has got. A click on a fact traces it."""

from rich.text import Text

from jamroom.engine.core.spec import Fact
from jamroom.engine.questions.state import QuestionState
from jamroom.tui.screens.room.panels.registry import PANELS
from jamroom.tui.screens.room.widgets.base import SceneWidget, around, clickable
from jamroom.tui.session.scene import Scene
from jamroom.tui.text.colours import BOLD
from jamroom.tui.text.safe import line, spread

MOST_DOTS = 10


class QuestionPanel(SceneWidget):
    terms = {
        "●●●": "The agents whose last word backs an option.",
        "○ ◐ ●": "A fact that only some were told is unsaid, said where not all could read it, or said to all.",
    }

    def wanted(self, scene: Scene) -> bool:
        return scene.state.question_state is not None and self.lines_left > 0

    def titles(self, scene: Scene) -> tuple[str, str]:
        viewer = scene.viewpoint.viewer
        return f"What {viewer} knows" if viewer else "The question", f"{scene.key('trace')} traces a fact"

    def draw(self, scene: Scene, width: int, height: int) -> list[Text]:
        question_state, viewer, dim = scene.known.question_state, scene.viewpoint.viewer, scene.colours.dim
        if question_state is None:
            return []
        most = max(3, self.screen.size.height // 6)
        facts = [fact for fact in question_state.spec.facts if fact.known_by is not None]
        if viewer:
            facts = [fact for fact in facts if viewer in (fact.known_by or ()) or fact.id in question_state.said]
        lines = around([_fact(scene, question_state, fact, width) for fact in facts], 0, most, dim)
        if scene.state.stage_spec.protocol in PANELS and self.screen.has_class("-short"):
            return lines[:1] if len(lines) == 1 else [_in_brief(scene, question_state, facts)]
        options = list(question_state.options)
        if min(most, len(options)) + len(lines) > self.lines_left:  # keep to what is still at issue
            question, everyone = question_state.spec.question, scene.roster.active
            answer = question.answer if question and scene.state.stop and not viewer else None
            options = [each for each in options if each == answer or each in question_state.named.values()]
            facts = [
                fact for fact in facts if not question_state.readers.get(fact.id, frozenset()).issuperset(everyone)
            ]
            room = max(1, min(most, self.lines_left - len(options)))
            lines = around([_fact(scene, question_state, fact, width) for fact in facts], 0, room, dim)
        shown = around([_option(scene, question_state, option, width) for option in options], 0, most, dim)
        return [*shown, *lines][: self.lines_left]


def _option(scene: Scene, question_state: QuestionState, option: str, width: int) -> Text:
    colours, question = scene.colours, question_state.spec.question
    backers = [who for who in scene.roster.active if question_state.named.get(who) == option]
    dots = line(*(("●", colours.voice(who, scene.roster)) for who in backers[: MOST_DOTS + 1]))
    mark = line()
    if scene.state.stop and question and question.answer and not scene.viewpoint.viewer:
        if option == question.answer:
            mark = line((" ✓ true", colours.good + BOLD))
        elif option == question_state.decision:
            mark = line((" ✕", colours.bad + BOLD))
    return spread(line((option, BOLD), mark), dots if len(backers) <= MOST_DOTS else line(str(len(backers))), width)


def _fact(scene: Scene, question_state: QuestionState, fact: Fact, width: int) -> Text:
    colours, telling = scene.colours, question_state.said.get(fact.id)
    if telling is None:
        mark, where = ("○", colours.dim), f"{', '.join(fact.known_by or ())} only"
    elif question_state.readers.get(fact.id, frozenset()).issuperset(scene.roster.active):
        mark, where = ("●", colours.good), "said to all"
    else:
        having = {*question_state.readers.get(fact.id, ()), *(fact.known_by or ())}
        names = [who for who in scene.roster.active if who in having]
        mark, where = ("◐", colours.warn), f"{', '.join(names)} only"
        if line(f"◐ {fact.id} {where}").cell_len > width:
            where = f"{len(names)} of {len(scene.roster.active)} have it"
    row = line(mark, f" {fact.id}")
    if row.cell_len + line(where).cell_len < width:
        row = spread(row, line((where, colours.dim)), width)
    return clickable(row, "fact", fact.id)


def _in_brief(scene: Scene, question_state: QuestionState, facts: list[Fact]) -> Text:
    said = sum(fact.id in question_state.said for fact in facts)
    return clickable(line((f"{said} of {len(facts)} private facts said", scene.colours.dim)), "command", "trace")

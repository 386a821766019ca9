"""What ended the room, or that it has fallen quiet; and at the start of a replay, what went wrong in it."""

from pathlib import Path

from rich.text import Text

from jamroom.engine.text.wording import counted, named
from jamroom.tui.screens.room.widgets.base import SceneWidget
from jamroom.tui.session.scene import Scene
from jamroom.tui.text.colours import BOLD, REVERSE
from jamroom.tui.text.prose import hanging
from jamroom.tui.text.safe import line, shorten_middle


class Banner(SceneWidget):
    def wanted(self, scene: Scene) -> bool:
        playback = scene.playback
        if playback.is_read and scene.tick == 0 and scene.all_findings:
            return True
        if _about_program(scene):
            return True
        return playback.at_end and bool(scene.state.stop or playback.waiting or playback.is_read)

    def draw(self, scene: Scene, width: int, height: int) -> list[Text]:
        colours, stop, playback = scene.colours, scene.state.stop, scene.playback
        say = f"Press {scene.key('say')} to say something."
        if about := _about_program(scene):
            word, sentence, colour = *about, colours.warn
        elif not playback.at_end:
            last, length = scene.log.head.stop, counted(len(scene.log.messages), "message")
            ending = f", ending as {last.reason}" if last and last.reason != "finished" else ""
            word, sentence, colour = "start", f"{length}{ending}.", colours.accent
        elif stop:
            word, sentence = str(stop.reason), stop.detail
            colour = colours.stop(word)
            question_state, question = scene.state.question_state, scene.state.spec.question
            if question_state and question and question.answer and not scene.viewpoint.viewer:
                if question_state.decision == question.answer:
                    sentence += " That is the right answer."
                else:
                    sentence += f' The answer was "{question.answer}". {scene.key("find_cause")} finds the cause.'
                    colour = colours.bad
            if score := scene.state.score:
                sentence += f" Score: {score.in_words.rstrip('.')}."
                colour = colours.bad if score.error or not score.values.get("correct", True) else colour
        elif playback.room and (quiet := playback.room.conductor.quiet):
            word, sentence, colour = "quiet", f"{quiet.detail} {say}", colours.warn
        else:
            word, sentence, colour = "end", "The transcript does not record why it stopped.", colours.dim
        head = line(" ", (f" {word.upper()} ", colour + BOLD + REVERSE), " ")
        text = line(sentence)
        own = (finding.kind for finding in scene.findings_counted)
        if kinds := list(dict.fromkeys(own)):
            fuller = line(text, (f" ◆ {named(kinds)}: press {scene.key('next_finding')}", colours.warn))
            fits = head.cell_len + fuller.cell_len < width
            text = fuller if fits or not stop else text  # the top bar has their number
        lines = hanging(head, text, width - 1)
        if playback.unsaved:
            lines += hanging(line(" "), line((f"Not saved: {playback.unsaved}", colours.bad)), width - 1)
        elif playback.path and stop:
            lines.append(line((f" Saved to {shorten_middle(short_path(playback.path), width - 11)}", colours.dim)))
        return lines


def _about_program(scene: Scene) -> tuple[str, str] | None:
    """A word and a sentence, while a recorded program and the user wait for each other."""
    playback, recording, key = scene.playback, scene.playback.recording, scene.key
    if recording is None or not playback.following:
        return None
    if playback.held and not playback.playing:
        more = f" and {len(playback.held) - 1:,} more" if len(playback.held) > 1 else ""
        return "held", (
            f"{playback.held[0].call.seat}{more}: {key('step')} sends the call · {key('briefing')} shows it · "
            f"{key('say')} adds a line · {key('answer')} answers for the model"
        )
    if playback.last_tick or playback.held or playback.thinking:
        return None
    shown = "the program's output" if recording.child else "the variables to set where your program starts"
    return "waiting", f"No call yet. {key('output')} shows {shown}."


def short_path(path: Path) -> str:
    return f"~/{path.relative_to(Path.home())}" if path.is_relative_to(Path.home()) else str(path)

"""Why a message came about, read from the log: who had the floor, what they saw, whom they pinged."""

from rich.text import Text

from jamroom.engine.core.events import Exchange, Floor, Message, Passed, Rest
from jamroom.engine.findings.finding import Finding
from jamroom.engine.text.wording import counted, excerpt
from jamroom.tui.session.scene import Scene
from jamroom.tui.text.colours import BOLD, ITALIC
from jamroom.tui.text.prose import hanging, hidden_line
from jamroom.tui.text.safe import fitted, line, safe

MOST_WEIGHED = 12
LONGEST_QUOTED = 100_000
UNRECORDED = "the source does not record"


def floor_at(scene: Scene, tick: int) -> Floor | None:
    return next((event for event in scene.log.between(tick, tick) if type(event) is Floor), None)


def short_reason(scene: Scene, message: Message) -> str:
    if scene.tree and (call := scene.tree.owner(message.seq)) and call.parent and call.thread:
        # Threads that run at once are mixed on screen, so each message says which task it is for.
        task, first = scene.message(call.lineage.task), scene.tree.calls.threads[call.thread][0]
        text = task.text if task else ""
        parts = [text[start:end] for seq, start, end in first.saved.cut if seq == call.lineage.task]
        words = excerpt(max(parts, key=len, default=text)[:200])
        return f"{call.parent.agent} asked at tick {call.parent.tick:,}: {words}"
    if (floor := floor_at(scene, message.tick)) is None or floor.agent != message.author:
        return ""
    return floor.detail or ("" if scene.tree else floor.reason)


class Explanation:
    """Of the selected message; with none selected, of the current tick."""

    def __init__(self, scene: Scene, message: Message | None, width: int, whole: bool = False) -> None:
        self.scene, self.colours, self.width, self.whole = scene, scene.colours, width, whole
        self.message = message
        self.tick = message.tick if message else scene.tick
        self.events = list(scene.log.between(self.tick, self.tick))
        self.calls = [event for event in self.events if type(event) is Exchange and scene.player in (None, event.seat)]
        self.floor = floor_at(scene, self.tick)
        self.speaker = message.author if message else self.floor.agent if self.floor else None

    def lines(self) -> list[Text]:
        if self.message is None and self.floor and self.floor.is_hidden_from(self.scene.player):
            return self._row("turn", line(("hidden: private", self.colours.dim + ITALIC)))
        lines = []
        state = self.scene.state
        if self.tick == self.scene.tick and (stop := state.stop or state.stage.stop):
            lines += self._row("stopped" if state.stop else "ended", line((stop.reason, BOLD), f": {stop.detail}"))
        lines += self._turn()  # before the findings, which can fill a small panel
        for finding in self._findings()[: None if self.whole else 2]:
            lines += self._finding(finding)
        return [*lines, *self._sight(), *self._pings(), *self._exchanges()]

    def _row(self, label: str, text: Text) -> list[Text]:
        return hanging(line((f"{label:<8}", self.colours.dim)), text, self.width)

    def _findings(self) -> list[Finding]:
        covering = [f for f in self.scene.all_findings if f.ticks[0] <= self.tick <= f.ticks[1] or f.call == self.tick]
        return sorted(covering, key=lambda finding: (finding.call != self.tick, -finding.ticks[0]))

    def _finding(self, finding: Finding) -> list[Text]:
        text = line((f"◆ {finding.kind}", self.colours.warn + BOLD), f" {finding.detail}")
        return [*self._row("finding", text), *self._row("try", line(finding.advice))]

    def _turn(self) -> list[Text]:
        colours, floor = self.colours, self.floor
        if floor is None or floor.agent != self.speaker:
            if self.message and self.scene.records.requests:
                why = "no model wrote this: the program put it in a request"
            elif self.message:
                why = "no turn of its own" if self.scene.records.rules else f"{UNRECORDED} why {self.speaker} spoke"
            else:
                said = (event.detail if type(event) is Rest else event.caption() for event in self.events)
                why = f"nobody spoke: {next(filter(None, said), 'a rest')}"
            return self._row("turn", line((why, colours.dim + ITALIC)))
        name = colours.name(floor.agent, self.scene.roster)
        rule = Text() if floor.reason == "source" else line(" · ", (floor.reason, BOLD))
        lines = self._row("turn", line(name, rule, f": {floor.detail}" if floor.detail else ""))
        listed = floor.weighed
        if not self.whole and len(listed) > MOST_WEIGHED:
            listed = tuple(sorted(listed, key=lambda option: not option.chosen)[:MOST_WEIGHED])
        name_width = min(16, max((line(option.name).cell_len for option in listed), default=0))
        for option in listed:
            style = BOLD if option.chosen else colours.dim
            mark = ("      ✓ ", colours.good + BOLD) if option.chosen else ("      · ", colours.faint)
            head = line(mark, fitted(line((option.name, style)), name_width), "  ")
            lines += hanging(head, line((option.note, "" if option.chosen else colours.dim)), self.width)
        for event in self.events:
            if type(event) is Passed and not any(call.error == event.detail != "" for call in self.calls):
                lines += self._row("passed", line(event.detail))
        return lines

    def _sight(self) -> list[Text]:
        scene = self.scene
        if self.speaker not in scene.roster.agents or (self.floor and self.floor.reason == "cue"):
            return []
        if scene.player not in (None, self.speaker):  # a wolf has read more than a villager
            return []
        if scene.records.requests and not (self.floor and self.floor.agent == self.speaker):
            return []
        if not scene.records.has_views_at(self.tick):
            return self._row("saw", line((f"{UNRECORDED} who saw what", self.colours.dim + ITALIC)))
        if not scene.log.is_loaded(self.tick):
            return self._row("saw", line(("still reading the file…", self.colours.dim + ITALIC)))
        view = scene.log.view_on_turn(self.speaker, self.tick)
        hidden = view.hidden()
        seen = f"{len(view.visible):,} of {counted(len(view.visible) + sum(hidden.values()), 'message')}"
        text = line(seen, (f"; {hidden_line(hidden)}", self.colours.dim) if hidden else "")
        if hidden and not self.whole and self.speaker in scene.participants[:9] and not scene.viewpoint.viewer:
            text.append(f" (press {scene.participants.index(self.speaker) + 1} to see which)", self.colours.accent)
        return self._row("saw", text)

    def _pings(self) -> list[Text]:
        if self.message is None or (self.scene.records.requests and not self.message.spans):
            return []
        names = []
        for span in self.message.spans[:20]:
            if not span.target:
                names.append(line((f"{self.message.text[span.start : span.end]} reaches nobody", self.colours.bad)))
            else:
                names.append(
                    line(self.colours.name(span.target, self.scene.roster), ("" if span.pings else " (quiet)"))
                )
        provisional = " (provisional until the file is read)" if self.scene.playback.progress else ""
        return self._row("pinged", line(Text(", ").join(names) or ("nobody", self.colours.dim), provisional))

    def _exchanges(self) -> list[Text]:
        lines = [row for call in self.calls for row in self._call(call)]
        if not self.whole and any(call.prompt for call in self.calls):
            more = f"press {self.scene.key('open')} for the exact prompt and the raw reply"
            lines += self._row("prompt", line((more, self.colours.dim)))
        if any(call.wire for call in self.calls):
            lines += self._row(
                "prompt", line((f"press {self.scene.key('briefing')} for the request", self.colours.dim))
            )
        return lines

    def _call(self, call: Exchange) -> list[Text]:
        colours = self.colours
        facts = [call.purpose] if call.purpose != "turn" else []
        tokens = f"{'about ' if call.estimated else ''}{call.tokens_in:,} tokens in, {call.tokens_out:,} out"
        if call.tokens:
            facts.append(tokens)
        if call.millis:
            facts.append(f"{call.millis / 1000:.2f} s")
        if call.retries:
            facts.append(counted(call.retries, "retry", "retries"))
        if call.dropped:
            facts.append(f"the oldest {counted(call.dropped, 'message')} dropped to fit")
        lines = [Text()] if self.whole else []
        lines += self._row("call", line(colours.name(call.seat, self.scene.roster), *(f" · {fact}" for fact in facts)))
        if call.cut:
            mend = " Raise its max_tokens." if call.cut == "length" else ""
            lines += self._row("cut off", line((f"The server ended the reply: {call.cut}.{mend}", colours.bad)))
        if call.warning:
            lines += self._row("warning", line((call.warning, colours.warn)))
        if call.error:
            lines += self._row("failed", line((call.error, colours.bad)))
        if self.whole:
            for label, text in (*call.prompt, ("reply", call.reply), ("stderr", call.printed)):
                lines += self._row(label[:7], _quoted(text)) if text else []
        elif call.reply and (self.message is None or call.reply != self.message.text):
            lines += self._row("reply", line(excerpt(call.reply, max(10, 2 * (self.width - 16)))))
        return lines


def _quoted(text: str) -> Text:
    """Wrapping is slow, so of a huge text only the two ends are shown."""
    if (left_out := len(text) - LONGEST_QUOTED) > 0:
        half = LONGEST_QUOTED // 2
        text = f"{text[:half]}\n… {counted(left_out, 'more character')}, all in the transcript …\n{text[-half:]}"
    return Text(safe(text.rstrip("\n")))

"""The room screen's commands that move through time."""

from jamroom.engine.findings.finding import Finding
from jamroom.engine.log.detector_runner import kinds_of_finding
from jamroom.tui.screens.room.display import STILL_READING, Commands
from jamroom.tui.session.breakpoint import Breakpoint
from jamroom.tui.session.scene import tick_of


class TimeCommands(Commands):
    def seek(self, tick: int) -> None:
        self.playback.pause()
        self.playback.seek(tick)
        self.display.follow_newest()
        self.display.moved()

    def play(self) -> None:
        playback = self.playback
        if playback.playing:
            playback.pause()
        else:
            if playback.at_end and (playback.room.stop if playback.room else not playback.following):
                playback.seek(0)
            playback.playing = True
            self.display.follow_newest()
        self.display.moved()

    def step(self) -> None:
        if later := [tick for tick in self._ticks_of_chat() if tick > self.playback.tick]:
            self.seek(later[0])
        else:
            self.playback.step()
            self.seek(self.playback.tick)

    def back(self) -> None:
        now = self.playback.tick
        self.seek(max((tick for tick in self._ticks_of_chat() if tick < now), default=now - 1))

    def _ticks_of_chat(self) -> list[int]:
        """With one chat chosen, a step passes over the calls of the others."""
        chat, log = self.viewpoint.chat, self.playback.log
        if chat:
            return [call.tick for call in log.calls if call.chat == chat]
        is_one_of_several = log.header.has_requests and log.head.chats == 1 and len(log.calls) < log.head.tick
        return [call.tick for call in log.calls] if is_one_of_several else []

    def start(self) -> None:
        self.seek(0)

    def end(self) -> None:
        playback, was_at_end = self.playback, self.playback.at_end
        self.seek(playback.last_tick)
        if was_at_end and playback.can_rush:
            playback.rush()
        elif (playback.following and not playback.recording) or playback.progress:
            playback.playing = True
        elif was_at_end and playback.room and playback.room.can_go_on:
            self.display.tell(f"Live seats may cost money, so press {self.scene.key('play')} to play them.")
        self.display.moved()

    def faster(self) -> None:
        self.playback.change_tempo(faster=True)
        self.display.moved()

    def slower(self) -> None:
        self.playback.rushing = False
        self.playback.change_tempo(faster=False)
        self.display.moved()

    def own_pace(self) -> None:
        if self.scene.records.time:
            self.playback.own_pace = not self.playback.own_pace
            self.display.moved()
        else:
            self.display.tell("This log has no timestamps, so it cannot be played at its original pace.")

    def go_to(self) -> None:
        playback = self.playback

        def go(text: str) -> None:
            digits = text.replace(",", "").replace("_", "")
            if digits.isdecimal() and len(digits) < 19:
                self.seek(int(digits))
                if int(digits) > playback.last_tick and playback.can_rush:
                    playback.rush(int(digits))
                    self.display.moved()
                elif int(digits) > playback.last_tick:
                    self.display.tell(f"The latest tick is {playback.last_tick:,}.")
            elif text:
                self.display.tell(f'"{text}" is not a tick. Give a whole number.', "warning")

        self.display.prompt.ask(
            "go to tick",
            f"0 to {playback.last_tick:,}{'; a later one is played first' if playback.can_rush else ''}",
            go,
        )

    def next_finding(self) -> None:
        self._jump_to_finding(forward=True)

    def previous_finding(self) -> None:
        self._jump_to_finding(forward=False)

    def _jump_to_finding(self, forward: bool) -> None:
        starts = sorted(set(map(tick_of, self.scene.all_findings)), reverse=not forward)
        if not starts:
            more_to_come = self.playback.progress or (self.playback.room and self.playback.room.can_go_on)
            self.display.tell("No findings yet." if more_to_come else "No findings.")
            return
        now = self.playback.tick
        tick = next((tick for tick in starts if (tick > now if forward else tick < now)), starts[0])
        self.go_to_findings([finding for finding in self.scene.all_findings if tick_of(finding) == tick])

    def go_to_findings(self, findings: list[Finding]) -> None:
        """They are all at one tick. One that names a call is shown under that call, in its own chat."""
        if not findings:
            return
        viewpoint, tree = self.viewpoint, self.scene.tree
        in_request = next((finding for finding in findings if finding.call is not None), None)
        if tree and in_request and (call := tree.call_of(in_request)):
            viewpoint.viewers, viewpoint.pane, viewpoint.only = [None], 0, None
            viewpoint.chat = call.chat if self.scene.chats > 1 else None
        else:
            viewpoint.chat = None
        self.seek(tick_of(findings[0]))
        current = self.scene.current
        if viewpoint.viewer or current is None or findings[0] not in self.scene.findings_beside(current):
            viewpoint.why = True  # the chat has no place for it
            self.display.redraw()

    def suspect(self) -> None:
        if self.playback.progress:
            self.display.tell(STILL_READING)
        elif suspect := self.scene.log.suspect:
            self.seek(suspect.tick)
            self.display.tell(f"Suspect: {suspect.who}, since {suspect.why}")
        else:
            self.display.tell("No suspect: nothing here was made up, unfounded or failed, as far as the words show.")

    def breakpoint(self) -> None:
        def set_to(what: str) -> None:
            stop = self.playback.breakpoint = Breakpoint(what) if what else None
            self.display.tell(
                f"Playing will pause when {stop.describe(self.playback.log)}." if stop else "No breakpoint."
            )

        words = [*self.scene.participants, *kinds_of_finding()]
        self.display.prompt.ask("pause at", "a speaker, a text or a kind of finding; nothing clears it", set_to, words)

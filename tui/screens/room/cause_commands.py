"""The room screen's commands that test a cause: a whole search, or one message delivered by hand."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import asdict

from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.events import Message
from jamroom.engine.log.log import Log
from jamroom.engine.text.wording import in_prose
from jamroom.engine.visibility.rules import NO_CALL_SINCE, NO_CALL_YET, OTHER_CHAT
from jamroom.rooms.experiments.fork import Fork
from jamroom.rooms.roomfile.change import Change
from jamroom.tui.screens.room.display import Commands, Display
from jamroom.tui.screens.room.room_commands import ScreenFor
from jamroom.tui.session.launching import open_fork, program_fork, watched, watched_program
from jamroom.tui.session.playback import Playback
from jamroom.tui.session.viewpoint import Viewpoint

if TYPE_CHECKING:
    from jamroom.rooms.why.experiment import Goal

FURTHEST_BACK = 500  # messages, in looking for a hidden one
_NOT_LACKED = ("", NO_CALL_SINCE, NO_CALL_YET, OTHER_CHAT)


class CauseCommands(Commands):
    def __init__(self, display: Display, screen_for: ScreenFor) -> None:
        super().__init__(display)
        self._screen_for = screen_for

    def find_cause(self) -> None:
        """A room that is known to have gone wrong needs no question. Otherwise ask what would have been good."""
        from jamroom.rooms.why.experiment import Goal
        from jamroom.rooms.why.room import measure_of, refuse_to_replay

        self.pause()
        if not self.has_whole_log():
            return
        log, message, at = self.playback.log, self.scene.explained, None
        if log.records.requests:
            call = message and log.calls.that_said(message.seq)
            if not call:
                self.display.tell("Select a reply of a model's, and ask why it was not what you wanted.")
                return
            at, label = call.tick, f"{call.agent} should have said"
        else:
            try:
                refuse_to_replay(log, rerun=True)
            except BadInput as error:
                self.display.tell(str(error), "error")
                return
            if message and self.viewpoint.selected is not None:
                at = message.tick
            elif log.head.stop and measure_of(log) not in (None, True):
                self._start(Goal(), None)
                return
            label = f"from tick {at:,}, agents should have said" if at is not None else "it should have ended with"

        def entered(text: str) -> None:
            if text:
                self._start(Goal(avoid=text[4:]) if text.startswith("not ") else Goal(want=text), at)

        self.display.prompt.ask(label, 'type the right words, or "not" and the wrong ones', entered)

    def _start(self, goal: "Goal", at: int | None) -> None:
        self.display.screen.run_worker(self._prepare(goal, at), group="cause", exclusive=True)

    async def _prepare(self, goal: "Goal", at: int | None) -> None:
        """The search has a copy of the log, since it reads it on other threads."""
        from jamroom.rooms.why.investigation import Investigation, experiment_for
        from jamroom.tui.screens.room.cause_screens import CauseSheet

        playback, app = self.playback, self.display.app
        header, events = playback.log.header, list(playback.log.between(0, playback.last_tick))

        def prepared() -> Investigation:
            log = Log.of(header, events)
            return Investigation(experiment_for(log, playback.name, goal, at, not header.has_requests, self._upstream))

        try:
            search = await asyncio.to_thread(prepared)
        except BadInput as error:
            self.display.tell(str(error), "error")
            return
        where = search.experiment.destination
        actions = [
            *([f"make up to {search.budget.limit} calls to {where}"] if where else []),
            *search.experiment.actions,
        ]
        sheet = CauseSheet(search, playback.log.head.roster)
        app.if_allowed(actions, lambda: app.push_screen(sheet, self._open_fork))

    @property
    def _upstream(self) -> str | None:
        return self.playback.recording.plan.upstream if self.playback.recording else None

    def deliver(self) -> None:
        """The selected message if it is hidden from the viewer, or else the nearest one above that is."""
        self.pause()
        if not self.has_whole_log():
            return
        scene, log = self.scene, self.playback.log
        viewer = self.viewpoint.viewer or next(filter(None, self.viewpoint.viewers), None)
        viewers = [viewer] if viewer else list(scene.roster.agents)
        start = (
            scene.messages - 1 if self.viewpoint.selected is None else min(self.viewpoint.selected, scene.messages - 1)
        )

        def is_hidden(message: Message) -> bool:
            return any(who != message.author and scene.cause(who, message.seq) not in _NOT_LACKED for who in viewers)

        earlier = (log.messages[seq] for seq in range(start, max(-1, start - FURTHEST_BACK), -1))
        if (message := next(filter(is_hidden, earlier), None)) is None:
            self.display.tell(f"No message here or just above is hidden from {viewer or 'any agent'}.")
            return
        tick = message.tick
        if viewer and log.records.requests and (number := log.calls.latest(viewer, scene.tick)) is not None:
            tick = max(tick, log.calls[number].tick - 1)  # all before the viewer's call is replayed, and costs nothing
        self._open_fork(Change(tick=tick, deliver=(message.seq,), to=viewer))

    def _open_fork(self, change: Change | None) -> None:
        if change is None:
            return
        playback, app = self.playback, self.display.app
        try:
            if playback.log.records.requests:
                plan = program_fork(playback, change)
                app.if_allowed([plan.action], partial(self._show, change, lambda: watched_program(plan)))
            else:
                fork = Fork(parent=playback.log, parent_name=playback.name, **asdict(change))
                show = partial(self._show, change, lambda: watched(open_fork(fork), bpm=playback.bpm))
                app.with_consent(fork.spec(), show, playback.log.header.folder)
        except BadInput as error:
            self.display.tell(str(error), "error")

    def _show(self, change: Change, start: Callable[[], Playback]) -> None:
        from jamroom.tui.screens.room.cause_screens import BesideSheet

        log, fork, app = self.playback.log, start(), self.display.app
        if fork.can_rush:
            fork.rush()

        def named(seq: int) -> str:
            message = log.messages[seq]
            kind = "result" if message.is_result else "line"
            return f"{message.author}'s {kind} of tick {message.tick:,}"

        changes = [
            *(f"given {named(seq)}" for seq in change.deliver),
            *(f"without {named(seq)}" for seq in change.withhold),
        ]
        viewers = self.viewpoint.viewers_among(fork.log.head.roster.names)
        app.push_screen(self._screen_for(fork, Viewpoint(viewers), None))
        app.push_screen(BesideSheet(log, fork, change.tick, f"{change.to or 'all'} {in_prose(changes)}"))

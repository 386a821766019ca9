"""Opening the screen, and what is said once it has closed."""

import gc
import warnings
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NoReturn

import typer

from jamroom.rooms.io.escaping import command_line
from jamroom.tui.cli.signals import hangup_when_terminal_closes, on_exit_signal
from jamroom.tui.cli.terminal import complain, invocation, need_terminal

if TYPE_CHECKING:
    from textual.screen import Screen

    from jamroom.tui.session.launching import RoomRequest
    from jamroom.tui.session.playback import Playback


def lobby() -> None:
    need_terminal("run ROOM")
    raise typer.Exit(run_app())


def show_room(
    playback: "Playback", viewer: str | None, until: str | None,
    room_request: "RoomRequest | None" = None, allowed: Iterable[str] = (),
) -> None:  # fmt: skip
    from jamroom.tui.session.breakpoint import Breakpoint
    from jamroom.tui.session.viewpoint import Viewpoint

    def first() -> "Screen[None]":
        from jamroom.tui.screens.room.screen import RoomScreen

        return RoomScreen(playback, Viewpoint([viewer or None]), room_request)

    playback.breakpoint = Breakpoint(until) if until else None
    try:
        status = run_app(first, allowed)
    finally:
        playback.close()
    if (recording := playback.recording) and not recording.interrupted:
        status = recording.exit_status or status
    raise typer.Exit(status)


def show_runs(file: str, format: str | None) -> NoReturn:
    from jamroom.tui.screens.room.chooser import RunChooser

    need_terminal(f"report {command_line([file])}")
    raise typer.Exit(run_app(lambda: RunChooser(file, format)))


def run_app(first: "Callable[[], Screen[None]] | None" = None, allowed: Iterable[str] = ()) -> int:
    """Opens on the lobby, or on the `first` screen. Gives the exit status."""
    gc.disable()  # start-up makes no garbage; the app turns it on again once it is showing
    from jamroom.tui.app import Jamroom
    from jamroom.tui.text.safe import safe

    app = Jamroom(first, allowed)
    signals: list[int] = []

    def leave(number: int) -> None:
        signals.append(number)
        app.leave_soon()

    with on_exit_signal(leave), hangup_when_terminal_closes(), warnings.catch_warnings(record=True) as unseen:
        app.run()
    for warning in dict.fromkeys(str(each.message) for each in unseen if each.category is RuntimeWarning):
        complain(warning)
    for playback in app.played[-3:]:
        if playback.recording:
            from jamroom.tui.cli.headless_recording import print_output, say_what_is_missing

            print_output(playback.recording)
            say_what_is_missing(playback.recording)
        if playback.unsaved:
            complain(f"not saved: {playback.unsaved}")
        elif playback.path:
            what = "the fork" if playback.log.header.forks else "the run"
            print(safe(f"Saved {what}. To open it again: {invocation('replay', playback.path)}"))
    if signals:
        return 128 + signals[0]
    stops = [playback.log.head.stop for playback in app.played]
    return 1 if app.return_code or any(stop and stop.reason == "failed" for stop in stops) else 0

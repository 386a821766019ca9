"""The `jamroom` command: its list of commands, and how errors become exit statuses."""

import atexit
import gc
import io
import os
import sys
import warnings
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.registry import Registry
from jamroom.rooms.io.files import cause_of
from jamroom.rooms.io.outputs import SaveFailed
from jamroom.tui.cli.signals import Signalled, interrupt, on_exit_signal
from jamroom.tui.cli.terminal import complain

JOBS = {  # the headings of --help, each with its commands and where they are defined
    "Watch agents": {
        "watch": "playing:watch",
        "run": "playing:run",
        "rooms": "authoring:rooms",
    },
    "Record and test your own program": {
        "record": "recording:record",
        "test": "testing:test",
    },
    "Read a recording, a transcript or another framework's log": {
        "report": "reporting:report",
        "calls": "calls:calls",
        "replay": "playing:replay",
        "show": "reading:show",
        "export": "comparing:export",
    },
    "Find a cause": {
        "why": "why:why",
        "trace": "reading:trace",
        "fork": "playing:fork",
        "diff": "comparing:diff",
    },
    "Run a study": {
        "new": "authoring:new",
        "check": "authoring:check",
        "bench": "benching:bench",
        "sweep": "benching:sweep",
    },
}
COMMANDS: Registry[Callable[..., None]] = Registry(
    "command", "jamroom.tui.cli", {name: place for commands in JOBS.values() for name, place in commands.items()}
)


class _GroupedByJob(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """The parser drops `--`, and `test` must know where its files end and its command begins."""
        ctx.meta["after_dashes"] = args[args.index("--") + 1 :] if "--" in args else []
        return super().parse_args(ctx, args)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, COMMANDS))
        for job, names in JOBS.items():
            with formatter.section(job):
                formatter.write_dl([(name.ljust(width), self.commands[name].get_short_help_str(200)) for name in names])


def jamroom(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """A simulator and debugger for group chats of agents. With no command, opens the lobby."""
    if version:
        from importlib.metadata import version as installed

        print(f"jamroom {installed('jamroom')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        from jamroom.tui.cli.playing import lobby

        lobby()


def _commands_for(arguments: list[str]) -> list[str]:
    """Only those that may be run or listed, since each takes a millisecond to set up."""
    if arguments and arguments[0] in COMMANDS:
        return arguments[:1]
    if arguments or "_JAMROOM_COMPLETE" in os.environ:
        return list(COMMANDS)
    return []


def _app_for(arguments: list[str]) -> typer.Typer:
    app = typer.Typer(
        cls=_GroupedByJob,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback(invoke_without_command=True)(jamroom)
    for name in _commands_for(arguments):
        # Flags after a recorded program's name are its own.
        app.command(context_settings={"allow_interspersed_args": name != "record"})(COMMANDS[name])
    return app


def main(arguments: list[str] | None = None) -> None:
    gc.set_threshold(20_000)  # a log is many small objects and no cycles, so frequent collections find nothing
    atexit.register(gc.freeze)  # nor does the last one, which takes a tenth of a second
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="replace")
    try:
        try:
            with warnings.catch_warnings(), on_exit_signal(interrupt):
                warnings.showwarning = lambda message, *where: complain(str(message))
                _app_for(sys.argv[1:] if arguments is None else arguments)(arguments, prog_name="jamroom")
        finally:
            sys.stdout.flush()
    except BadInput as error:
        complain(str(error))
        sys.exit(2)
    except BrokenPipeError:
        _silence_output()
    except SystemExit as exit:
        if isinstance(
            ended := exit.__context__ and exit.__context__.__context__, Signalled
        ):  # Typer makes each one 130
            sys.exit(ended.status)
        if not isinstance(exit.__context__, BrokenPipeError):  # which Typer turns into status 1
            raise
        _silence_output()
    except Signalled as ended:
        sys.exit(ended.status)
    except OSError as error:
        complain(str(error) if isinstance(error, SaveFailed) else f"cannot go on: {cause_of(error)}.")
        _silence_output()
        sys.exit(1)


def _silence_output() -> None:
    """Python flushes once more as it exits, and would complain again."""
    if sys.stdout is sys.__stdout__:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)

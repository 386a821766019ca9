"""The `jamroom` command: its list of commands, and how errors become exit statuses."""

import atexit
import gc
import io
import os
import sys
import warnings
from pkgutil import resolve_name
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from jamroom.engine.core.errors import BadInput
from jamroom.rooms.io.files import cause_of
from jamroom.rooms.io.outputs import SaveFailed
from jamroom.tui.cli.signals import Signalled, interrupt, on_exit_signal
from jamroom.tui.cli.terminal import complain

# The headings of --help. Each command has its module and its summary here, so that only the one that runs is imported.
JOBS = {
    "Watch agents": {
        "watch": ("playing", "Play a room live."),
        "run": ("headless", "Run a room with no screen, and print the chat and a summary."),
        "rooms": ("authoring", "List the built-in rooms."),
    },
    "Record and test your own program": {
        "record": ("record", "Run your own program, and record its model calls as a room."),
        "test": ("testing", "Run a recorded program again with no model, and fail if its requests have changed."),
    },
    "Read a recording, a transcript or another framework's log": {
        "report": (
            "report",
            "Say what is wrong with a run. For several files, a folder or an archive, print a row for each run.",
        ),
        "calls": ("calls", "List each call of a model, with its tokens and cost, under the call that asked for it."),
        "replay": ("playing", "Open a transcript, ours or another framework's. Of several runs, choose one."),
        "show": ("reading", "Print a transcript, or one participant's view of it."),
        "export": (
            "export",
            "Write a transcript as a web page, Markdown, a plot or a table of gauges, or our own format.",
        ),
    },
    "Find a cause": {
        "why": ("why", "Find the message that would have put a run right, by trying it."),
        "trace": ("trace", "Show where a phrase was first said, and who received it."),
        "fork": ("fork", "Keep a transcript up to a tick, change something, and run on."),
        "diff": ("diff", "Show where two runs part, which prompts changed, and their summaries side by side."),
    },
    "Run a study": {
        "new": ("authoring", "Write a commented room file to start from."),
        "check": ("authoring", "Validate a room file without running it."),
        "bench": ("bench", "Run many seeded rooms against their controls, or compare several room files."),
        "sweep": ("bench", "Run the same seeded rooms over a grid of settings."),
    },
}
COMMANDS = {name: entry for commands in JOBS.values() for name, entry in commands.items()}


class _GroupedByJob(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """The parser drops `--`, and `test` must know where its files end and its command begins."""
        ctx.meta["after_dashes"] = args[args.index("--") + 1 :] if "--" in args else []
        return super().parse_args(ctx, args)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, COMMANDS))
        for job, commands in JOBS.items():
            with formatter.section(job):
                formatter.write_dl([(name.ljust(width), summary) for name, (_, summary) in commands.items()])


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
        from jamroom.tui.cli.screen import lobby

        lobby()


def _app_for(arguments: list[str]) -> typer.Typer:
    app = typer.Typer(
        cls=_GroupedByJob,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback(invoke_without_command=True)(jamroom)
    words = arguments or (os.environ.get("COMP_WORDS") or os.environ.get("_TYPER_COMPLETE_ARGS", "")).split()
    if name := next((word for word in words if word in COMMANDS), None):
        module, summary = COMMANDS[name]
        command = resolve_name(f"jamroom.tui.cli.{module}:{name}")
        settings = {"allow_interspersed_args": name != "record"}  # flags after a recorded program's name are its own
        app.command(help=f"{summary}\n\n{command.__doc__ or ''}", context_settings=settings)(command)
    elif words:  # the commands will only be listed or completed
        for name, (_, summary) in COMMANDS.items():
            app.command(name, help=summary)(lambda: None)
    return app


def _app_for_this_process() -> typer.Typer:
    """What is imported lasts as long as the process, so the collector need never look at it."""
    gc.disable()
    app = _app_for(sys.argv[1:])
    gc.freeze()
    gc.enable()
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
                app = _app_for_this_process() if arguments is None else _app_for(arguments)
                app(arguments, prog_name="jamroom")
        finally:
            sys.stdout.flush()
    except BadInput as error:
        complain(str(error))
        sys.exit(2)
    except BrokenPipeError:
        _silence_output()
    except SystemExit as exit:
        cause = exit.__context__
        if cause and isinstance(ended := cause.__context__, Signalled):  # Typer makes each one 130
            sys.exit(ended.status)
        if not isinstance(cause, BrokenPipeError):  # which Typer turns into status 1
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

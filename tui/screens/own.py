"""The lobby's ways into the user's own work, each with what its preview says."""

from typing import NamedTuple


class Way(NamedTuple):
    about: str
    title: str
    lines: tuple[str, ...]  # one that starts with "jamroom" is a command


OPEN = "open"
OWN = {
    "record": Way(
        "Your own program, unchanged",
        "Record your program",
        (
            "Quit, and run your program under jamroom:",
            "jamroom record --watch -- python app.py",
            "",
            "Each call to an OpenAI- or Anthropic-style API becomes a turn. You see what every agent was really sent, "
            "and can hold a call, change it, or run again from any tick.",
        ),
    ),
    OPEN: Way(
        "A log, a trace or a room file",
        "Open a file",
        (
            "Press enter and name the file, or run:",
            "jamroom replay chat.log",
            "",
            "Logs and traces of AG2, AutoGen, LangGraph, CrewAI, the OpenAI Agents SDK, ADK and others open as they "
            "are, as do plain lists of messages. Loops, echoes and missed stops are marked.",
        ),
    ),
    "write": Way(
        "A room of your own",
        "Write a room",
        (
            "Quit, and start from a commented file:",
            "jamroom new my.toml",
            "jamroom watch my.toml",
            "jamroom sweep my.toml --vary candour=0,1",
            "",
            "Agents can be simulated, scripted, real models, programs or you.",
        ),
    ),
}

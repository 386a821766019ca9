"""Every key of the room screen. The bindings, the help, the palette and the hints all come from here."""

from collections.abc import Mapping
from dataclasses import dataclass

from textual.binding import Binding, BindingType
from textual.keys import Keys, key_to_character


@dataclass(frozen=True)
class KeyCommand:
    id: str  # names its method, and is what a settings file remaps
    keys: str
    about: str
    hint: str = ""  # a word for the bottom line
    rank: int = 0  # a narrow bottom line keeps the lowest ranks


GROUPS = {
    "Time": (
        KeyCommand("play", "space", "Play or pause", "play", 1),
        KeyCommand("step", "right,full_stop", "Step one tick", "step", 2),
        KeyCommand("back", "left,comma", "Go back one tick", "back", 6),
        KeyCommand("start", "home", "Go to the start"),
        KeyCommand("end", "end", "Go to the latest tick. Press it again to run to the end"),
        KeyCommand("faster", "plus,equals_sign", "Raise the tempo"),
        KeyCommand("slower", "minus", "Lower the tempo"),
        KeyCommand("own_pace", "P", "Play at the pace of the log's own timestamps, or at the tempo"),
        KeyCommand("go_to", "g", "Go to a tick"),
        KeyCommand("next_finding", "right_square_bracket", "Go to the next finding", "finding", 3),
        KeyCommand("previous_finding", "left_square_bracket", "Go to the previous finding"),
        KeyCommand("suspect", "exclamation_mark", "Go to the suspect: where to look first if the outcome was wrong"),
        KeyCommand("breakpoint", "b", "Set a breakpoint on a speaker, a text or a finding"),
    ),
    "Views": (
        KeyCommand("next_view", "v", "View as the next participant (1-9: as that seat)", "view as", 3),
        KeyCommand("everyone", "0", "View everything", "see all", 2),
        KeyCommand("split", "s", "Split into two or three views", "split", 8),
        KeyCommand("next_pane", "tab", "Move to the next view of a split"),
        KeyCommand("why", "w", "Show why this agent spoke, and what it could see", "why", 4),
        KeyCommand("trace", "T", "Trace a phrase or a fact: who received it, and who did not", "trace", 5),
        KeyCommand("briefing", "p", "Read this agent's private briefing, or the request that it sent"),
        KeyCommand("next_desk", "d", "Go to the next desk, or to a recorded program's next chat", "desk", 11),
        KeyCommand("only", "o", "Show only one speaker, or mentions of one"),
        KeyCommand("details", "D", "Show details of the seats, and the room's settings", "details", 10),
        KeyCommand("matrix", "m", "See who addresses whom"),
        KeyCommand("gauge_span", "h", "Show every gauge over the whole run, or three over the latest ticks"),
        KeyCommand("plot", "H", "Plot the gauges, and see which messages moved them", "plot", 8),
    ),
    "Messages": (
        KeyCommand("up", "up,k", "Select the previous message"),
        KeyCommand("down", "down,j", "Select the next message"),
        KeyCommand("page_up", "pageup", "Scroll up"),
        KeyCommand("page_down", "pagedown", "Scroll down"),
        KeyCommand("open", "enter", "Open the message in full, or the request that a finding points to"),
        KeyCommand("cited", "c", "Jump to the message that this one cites"),
        KeyCommand("copy", "y", "Copy the message"),
        KeyCommand("find", "slash", "Find text in the messages, and in a recording's prompts", "find", 8),
        KeyCommand("find_next", "n", "Find the next match"),
        KeyCommand("find_previous", "N", "Find the previous match"),
    ),
    "Causes": (
        KeyCommand("find_cause", "W", "Find by experiment the message that would have put this right", "cause", 7),
        KeyCommand("deliver", "e", "Fork, and deliver the selected or the nearest hidden message"),
    ),
    "Program": (
        KeyCommand("fold", "z", "Open or fold the sub-agent's thread at this message", "unfold", 4),
        KeyCommand("fold_all", "Z", "Open or fold every sub-agent's thread"),
        KeyCommand("answer", "a", "Answer a held call in the model's place"),
        KeyCommand("output", "O", "Read the recorded program's output", "output", 5),
    ),
    "Room": (
        KeyCommand("say", "i", "Say something as the operator", "say", 4),
        KeyCommand("mode", "M", "In a riff, set the next round's mode"),
        KeyCommand("fork", "f", "Fork here: say, edit or change a setting", "fork", 9),
        KeyCommand("restart", "r", "Restart with the next seed"),
        KeyCommand("reload", "R", "Reload the room file"),
        KeyCommand("leave", "escape", "Clear the selection, filters and view; then leave a fork, or the room"),
        KeyCommand("theme", "t", "Switch between dark and light"),
        KeyCommand("help", "question_mark", "Show the help", "help"),
        KeyCommand("quit", "q", "Quit", "quit"),
    ),
}
COMMANDS = {command.id: command for group in GROUPS.values() for command in group}

UNBOUND = "unbound"  # no key has this name

_LABELS = {"right": "→", "left": "←", "up": "↑", "down": "↓", "escape": "esc", "slash": "/", "plus": "+", "minus": "-"}
_LABELS |= {key: key for key in ("space", "enter", "tab", "home", "end")}


def binding(command: str, action: str = "") -> Binding:
    return Binding(COMMANDS[command].keys, action or command, COMMANDS[command].about, show=False, id=command)


def room_bindings() -> list[BindingType]:
    return [
        *(binding(command, f"command('{command}')") for command in COMMANDS),
        *(Binding(str(seat), f"seat({seat})", show=False) for seat in range(1, 10)),
    ]


def labels(command: str, keymap: Mapping[str, str]) -> list[str]:
    """A command's keys as they are written on a keyboard."""
    return [_label(key) for key in keymap.get(command, COMMANDS[command].keys).split(",")]


def _label(key: str) -> str:
    key = key.strip()
    return _LABELS.get(key) or key_to_character(key) or key


def is_key(name: str) -> bool:
    last = name.strip().rpartition("+")[2] or "+"
    return len(_label(last)) == 1 or last in {key.value for key in Keys}


def remapped(chosen: Mapping[str, str]) -> dict[str, str]:
    """The user's keys, and each other command's own less those that the user took."""
    taken = {_label(key) for keys in chosen.values() for key in keys.split(",")}
    kept = {
        command.id: ",".join(key for key in command.keys.split(",") if _label(key) not in taken) or UNBOUND
        for command in COMMANDS.values()
    }
    return {id: keys for id, keys in kept.items() if keys != COMMANDS[id].keys} | dict(chosen)

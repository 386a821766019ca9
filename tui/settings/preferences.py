"""What the user has set for the app: remapped keys, and the theme last chosen."""

import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_config_path

from jamroom.engine.core.errors import BadInput, unknown
from jamroom.rooms.io.files import decoded, reading
from jamroom.rooms.roomfile.syntax import parse_toml
from jamroom.tui.settings.keys import COMMANDS, is_key


def folder() -> Path:
    return Path(os.environ.get("JAMROOM_CONFIG_DIR") or user_config_path("jamroom", appauthor=False))


def keymap() -> dict[str, str]:
    """`keys.toml` holds lines such as `step = "l,right"`. A key given there is taken from its old command."""
    path = folder() / "keys.toml"
    if not os.path.isfile(path):
        return {}
    with reading(path) as file:
        data = file.read()
    keys = parse_toml(decoded(data, path), str(path)) if data.strip() else {}
    for command, key in keys.items():
        if command not in COMMANDS:
            raise BadInput(f"{path}: {unknown('command', command, COMMANDS)}")
        if not isinstance(key, str) or not all(part.strip() for part in key.split(",")):
            raise BadInput(f'{path}: {command} needs key names in quotes, as in {command} = "x,comma".')
        for name in key.split(","):
            if not is_key(name):
                raise BadInput(f'{path}: "{name}" is no key. Write a character, or a name such as "space" or "ctrl+f".')
    return keys


def theme() -> str | None:
    try:
        return (folder() / "theme").read_text(encoding="utf-8").strip()
    except (OSError, ValueError):
        return None


def remember_theme(name: str) -> None:
    with suppress(OSError):  # a theme that cannot be remembered is still the theme for now
        folder().mkdir(parents=True, exist_ok=True)
        (folder() / "theme").write_text(name, encoding="utf-8")

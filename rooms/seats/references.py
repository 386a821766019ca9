"""Finds the file and the function that a reference such as "rules.py:play" names."""

import re
import shlex
from functools import cache
from pathlib import Path
from symtable import symtable
from typing import Any

from jamroom.engine.core.errors import BadInput, nearest, unknown
from jamroom.rooms.seats.function import IN_PROCESS

BUILTIN = "builtin:"  # before the name of a rules file that comes with jamroom, which needs no consent
BUILTIN_FOLDER = Path(__file__).parent.parent / "builtin"
_MAKES_NAMES = re.compile(rb"import \*|\bglobal |\b(globals|locals|vars|exec|setattr|__getattr__)\(")  # as it runs


def locate_function(reference: str, folder: str) -> tuple[Path, str]:
    """The file and the function that "file.py:function" names."""
    file, _, name = reference.rpartition(":")
    if file == IN_PROCESS:
        advice = f"Use --set speaker=FILE.py:{name} for a speaker rule, or --set master=FILE.py:{name}."
        raise BadInput(f"{name} was a function of another program. {advice}")
    if not reference.startswith(BUILTIN):
        return Path(folder, file), name.strip()
    if reference not in _builtin_references():
        raise unknown("built-in function", reference, _builtin_references())
    return BUILTIN_FOLDER / file.removeprefix(BUILTIN), name


@cache
def _builtin_references() -> list[str]:
    """Only a function that a built-in file defines runs without consent, and not one that it imports."""
    return [
        f"{BUILTIN}{path.name}:{name}"
        for path in sorted(BUILTIN_FOLDER.glob("*.py"))
        for name in re.findall(r"^def (\w+)", path.read_text(encoding="utf-8"), re.MULTILINE)
    ]


@cache
def builtin_function(reference: str) -> Any:
    path, name = locate_function(reference, "")
    namespace: dict[str, Any] = {}
    exec(compile(path.read_bytes(), path, "exec"), namespace)
    return namespace[name]


def shown_word(word: str) -> str:
    """Line breaks and invisible characters are spelt out, so that no word can pass for another line."""
    return word if shlex.quote(word) == word else repr(word)


def check_function(reference: str, folder: str, key: str) -> None:
    """Refuse a function that could never be called. The file is read, and not run."""
    if ":" not in reference:
        raise BadInput(f'{key}: name a file and a function in it, as in "rules.py:{key}".')
    path, name = locate_function(reference, folder)
    try:
        source = path.read_bytes()
        names = symtable(source, str(path), "exec").get_symbols()  # type: ignore[arg-type]
    except OSError:
        raise BadInput(f"{key}: cannot read {path}. Its path is relative to the room file.") from None
    except SyntaxError as error:
        raise BadInput(f"not valid Python: {error.msg}.", file=f"{path}, line {error.lineno}") from None
    defined = [each.get_name() for each in names if each.is_assigned() or each.is_imported()]
    if name.partition(".")[0] not in defined and not _MAKES_NAMES.search(source):
        advice = f' Did you mean "{near}"?' if (near := nearest(name, defined)) else ""
        raise BadInput(f"{key}: {path} has no function {shown_word(name)}.{advice}")

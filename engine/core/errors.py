"""The one error that bad input raises."""

from collections.abc import Iterable
from difflib import get_close_matches

Place = tuple[str | int, ...]


class BadInput(ValueError):
    """Input that cannot be used. The message names the cause and, where it can, the mend."""

    def __init__(self, cause: str, place: Place = (), file: object = "") -> None:
        super().__init__(f"{file}: {cause}" if file else cause)
        self.cause = cause
        self.file = str(file)
        self.place = place


def nearest(word: str, known: Iterable[str]) -> str | None:
    spellings = {name.casefold(): name for name in known}
    close = get_close_matches(word[:100].casefold(), spellings, n=1, cutoff=0.55)
    return spellings[close[0]] if close else None


def unknown(what: str, word: str, known: Iterable[str], place: Place = ()) -> BadInput:
    """Refuse a name, suggesting the nearest known one or else listing them."""
    names = list(known)
    if close := nearest(word, names):
        mend = f' Did you mean "{close}"?'
    elif names:
        mend = f" Choose from: {', '.join(names[:40])}{', …' if len(names) > 40 else '.'}"
    else:
        mend = ""
    return BadInput(f'unknown {what} "{word[:100]}".{mend}', place)

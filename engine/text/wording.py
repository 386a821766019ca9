"""Small pieces of English for the sentences that jamroom writes."""

from collections.abc import Iterable, Sequence

MOST_NAMED = 4


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def in_prose(items: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def excerpt(text: str, length: int = 60) -> str:
    line = " ".join(text[: length * 4].split())
    if len(line) <= length:
        return line
    last_space = line.rfind(" ", length * 2 // 3, length)
    return line[: length - 1 if last_space < 0 else last_space] + "…"


def named(names: Iterable[str]) -> str:
    """A list in prose. Of a long one, the first few and a count of the rest."""
    words = list(names)
    if len(words) > MOST_NAMED:
        words[MOST_NAMED - 1 :] = [f"{len(words) - MOST_NAMED + 1:,} more"]
    return in_prose(words)


def well_formed(text: str) -> str:
    """The text without lone surrogates, which arguments and programs can hold but UTF-8 cannot."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

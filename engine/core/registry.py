"""The one way to list and look up protocols, detectors, importers, export formats and panels."""

from collections.abc import Callable, Iterator, Mapping
from pkgutil import resolve_name
from typing import TypeVar

from jamroom.engine.core.errors import Place, unknown

T = TypeVar("T")


class Registry(Mapping[str, T]):
    """Names, each with the "module:attribute" that it stands for. A module is imported when it is first looked up."""

    def __init__(self, noun: str, package: str, entries: Mapping[str, str]) -> None:
        self._noun = noun
        self._paths = {name: f"{package}.{path}" for name, path in entries.items()}
        self._loaded: dict[str, T] = {}
        self._discover: Callable[[], Mapping[str, T]] | None = None

    def open_to(self, discover: Callable[[], Mapping[str, T]]) -> None:
        """Take in what other packages add. That is slow, so it waits until the names are first needed."""
        self._discover = discover

    def _names(self) -> Mapping[str, str]:
        if self._discover:
            discover, self._discover = self._discover, None
            added = discover()
            self._paths = self._paths | dict.fromkeys(added, "")
            self._loaded |= added
        return self._paths

    def __getitem__(self, name: str) -> T:
        path = self._names()[name]
        if name not in self._loaded:
            self._loaded[name] = resolve_name(path)
        return self._loaded[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names())

    def __len__(self) -> int:
        return len(self._names())

    def __contains__(self, name: object) -> bool:
        return name in self._names()

    def named(self, name: str, place: Place = ()) -> T:
        """Look up a name that a user gave. An unknown one is refused, with the nearest that is known."""
        if name not in self:
            raise unknown(self._noun, name, self, place)
        return self[name]

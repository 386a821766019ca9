"""The one way to list and look up protocols, detectors, importers, export formats and panels."""

from collections.abc import Iterator, Mapping
from pkgutil import resolve_name
from typing import TypeVar

from jamroom.engine.errors import Place, unknown

T = TypeVar("T")


class Registry(Mapping[str, T]):
    """Names, each with the "module:attribute" that it stands for. A module is imported when it is first looked up."""

    def __init__(self, noun: str, package: str, entries: Mapping[str, str]) -> None:
        self._noun = noun
        self._paths = {name: f"{package}.{path}" for name, path in entries.items()}
        self._loaded: dict[str, T] = {}

    def __getitem__(self, name: str) -> T:
        if name not in self._loaded:
            self._loaded[name] = resolve_name(self._paths[name])
        return self._loaded[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)

    def __contains__(self, name: object) -> bool:
        return name in self._paths

    def named(self, name: str, place: Place = ()) -> T:
        """Look up a name that a user gave. An unknown one is refused, with the nearest that is known."""
        if name not in self:
            raise unknown(self._noun, name, self, place)
        return self[name]

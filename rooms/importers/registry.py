"""The importers, one line each, in the order in which they are tried."""

from collections.abc import Iterator
from pkgutil import resolve_name

from rooms.importers.importer import Importer

FORMATS = {
    "messages": "rooms.importers.messages:IMPORTER",
}


def importer_named(name: str) -> Importer:
    importer: Importer = resolve_name(FORMATS[name])
    return importer


def importers() -> Iterator[Importer]:
    return map(importer_named, FORMATS)

"""The importers, one line each, in the order in which they are tried: the most distinctive first."""

from collections.abc import Iterator
from pkgutil import resolve_name

from jamroom.rooms.importers.importer import Importer

FORMATS = {
    "ag2-runtime": "jamroom.rooms.importers.formats.ag2_runtime:IMPORTER",
    "protoss": "jamroom.rooms.importers.formats.protoss:IMPORTER",
    "chatarena": "jamroom.rooms.importers.formats.chatarena:IMPORTER",
    "csv": "jamroom.rooms.importers.formats.table:IMPORTER",
    "chatdev": "jamroom.rooms.importers.formats.chatdev:IMPORTER",
    "ag2-console": "jamroom.rooms.importers.formats.ag2_console:IMPORTER",
    "agentchat-console": "jamroom.rooms.importers.formats.agentchat_console:IMPORTER",
    "langchain-console": "jamroom.rooms.importers.formats.langchain_console:IMPORTER",
    "ag2-events": "jamroom.rooms.importers.formats.ag2_events:IMPORTER",
    "agentchat": "jamroom.rooms.importers.formats.agentchat:IMPORTER",
    "langchain": "jamroom.rooms.importers.formats.langchain:IMPORTER",
    "messages": "jamroom.rooms.importers.formats.messages:IMPORTER",
    "irc": "jamroom.rooms.importers.formats.irc:IMPORTER",
    "text": "jamroom.rooms.importers.formats.text:IMPORTER",
}


def importer_named(name: str) -> Importer:
    importer: Importer = resolve_name(FORMATS[name])
    return importer


def importers() -> Iterator[Importer]:
    return map(importer_named, FORMATS)

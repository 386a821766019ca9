"""The importers, one line each, in the order in which they are tried: the most distinctive first."""

from collections.abc import Iterator
from pkgutil import resolve_name

from rooms.importers.importer import Importer

FORMATS = {
    "ag2-runtime": "rooms.importers.ag2_runtime:IMPORTER",
    "protoss": "rooms.importers.protoss:IMPORTER",
    "chatarena": "rooms.importers.chatarena:IMPORTER",
    "csv": "rooms.importers.table:IMPORTER",
    "chatdev": "rooms.importers.chatdev:IMPORTER",
    "ag2-console": "rooms.importers.ag2_console:IMPORTER",
    "agentchat-console": "rooms.importers.agentchat_console:IMPORTER",
    "langchain-console": "rooms.importers.langchain_console:IMPORTER",
    "ag2-events": "rooms.importers.ag2_events:IMPORTER",
    "agentchat": "rooms.importers.agentchat:IMPORTER",
    "langchain": "rooms.importers.langchain:IMPORTER",
    "messages": "rooms.importers.messages:IMPORTER",
    "irc": "rooms.importers.irc:IMPORTER",
    "text": "rooms.importers.text:IMPORTER",
}


def importer_named(name: str) -> Importer:
    importer: Importer = resolve_name(FORMATS[name])
    return importer


def importers() -> Iterator[Importer]:
    return map(importer_named, FORMATS)

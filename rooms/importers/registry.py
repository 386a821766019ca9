"""The importers, one line each, in the order in which they are tried: the most distinctive first."""

from jamroom.engine.registry import Registry
from jamroom.rooms.importers.importer import Importer

IMPORTERS: Registry[Importer] = Registry(
    "format",
    "jamroom.rooms.importers.formats",
    {
        "ag2-runtime": "ag2_runtime:IMPORTER",
        "protoss": "protoss:IMPORTER",
        "chatarena": "chatarena:IMPORTER",
        "csv": "table:IMPORTER",
        "chatdev": "chatdev:IMPORTER",
        "ag2-console": "ag2_console:IMPORTER",
        "agentchat-console": "agentchat_console:IMPORTER",
        "langchain-console": "langchain_console:IMPORTER",
        "ag2-events": "ag2_events:IMPORTER",
        "agentchat": "agentchat:IMPORTER",
        "langchain": "langchain:IMPORTER",
        "messages": "messages:IMPORTER",
        "irc": "irc:IMPORTER",
        "text": "text:IMPORTER",
    },
)

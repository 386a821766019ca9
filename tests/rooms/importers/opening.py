"""Opening fixtures and texts as transcripts."""

import tempfile
from pathlib import Path

from jamroom.engine.events import Floor, Heading
from jamroom.rooms.transcript.reader import open_transcript

FIXTURES = Path(__file__).parents[2] / "fixtures" / "foreign"

FORMAT_OF = {
    "ag2_console.log": "ag2-console",
    "ag2_events.jsonl": "ag2-events",
    "ag2_runtime.log": "ag2-runtime",
    "agentchat_console.log": "agentchat-console",
    "agentchat_result.json": "agentchat",
    "agentchat_result.txt": "agentchat",
    "chatarena.csv": "chatarena",
    "chatarena.json": "chatarena",
    "chatdev.log": "chatdev",
    "irc.log": "irc",
    "langchain.json": "langchain",
    "langgraph_console.log": "langchain-console",
    "magentic.json": "messages",
    "messages.jsonl": "messages",
    "plain.txt": "text",
    "table.csv": "csv",
}


def source(name):
    return (FIXTURES / name).read_text(encoding="utf-8")


def opened(content, format=None):
    """The file has no extension, so only its content can tell its format."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = Path(folder, "chat")
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return open_transcript(path, format)


def fixture(name):
    return opened(source(name))


def said(log):
    return [(message.author, message.kind, message.text) for message in log.messages]


def mentions(log):
    return {message.seq: message.mentions for message in log.messages if message.mentions}


def reasons(log):
    return {event.tick: event.detail for event in log.events if type(event) is Floor}


def captions(log):
    return [event.text for event in log.events if type(event) is Heading]


def failures(log):
    return [(message.author, message.tool.name) for message in log.messages if message.tool and message.tool.failed]


def tokens(log):
    return {seat: (usage.tokens_in, usage.tokens_out) for seat, usage in log.summary.usage.items()}


def stop(log):
    return log.summary.stop and (log.summary.stop.reason, log.summary.stop.detail)

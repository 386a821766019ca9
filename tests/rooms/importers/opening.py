"""Opening fixtures and texts as transcripts."""

import tempfile
from pathlib import Path

from jamroom.engine.core.events import Floor, Heading
from jamroom.rooms.transcript.reader import open_transcript

FIXTURES = Path(__file__).parents[2] / "fixtures" / "foreign"

FORMAT_OF = {
    "adk.json": "adk",
    "ag2_console.log": "ag2-console",
    "ag2_events.jsonl": "ag2-events",
    "ag2_runtime.log": "ag2-runtime",
    "agent_framework.json": "agent-framework",
    "agentchat_console.log": "agentchat-console",
    "agentchat_result.json": "agentchat",
    "agentchat_result.txt": "agentchat",
    "atif.json": "atif",
    "chatarena.csv": "chatarena",
    "chatarena.json": "chatarena",
    "chatdev.log": "chatdev",
    "chatdev2.json": "chatdev2",
    "chatdev_early.log": "chatdev",
    "claude_code.jsonl": "claude-code",
    "claude_inbox.json": "claude-code",
    "codex.jsonl": "codex",
    "crew_console.log": "crewai-console",
    "crew_log.txt": "crewai",
    "crew_output.json": "crewai",
    "discord.json": "discord",
    "hexchat.log": "irc",
    "inspect.json": "inspect",
    "irc.log": "irc",
    "jaeger.json": "otel",
    "langchain.json": "langchain",
    "langfuse.json": "langfuse",
    "langgraph_console.log": "langchain-console",
    "langgraph_debug.log": "langchain",
    "magentic.json": "messages",
    "messages.jsonl": "messages",
    "metagpt.log": "metagpt",
    "openai_agents.json": "openai-agents",
    "openhands.json": "openhands",
    "otel.jsonl": "otel",
    "phoenix.jsonl": "otel",
    "plain.txt": "text",
    "sillytavern.jsonl": "sillytavern",
    "slack.json": "slack",
    "swe_agent.json": "swe-agent",
    "table.csv": "csv",
    "weechat.log": "irc",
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

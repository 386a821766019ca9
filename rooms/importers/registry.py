"""The importers, one line each, in the order in which they are tried: the most distinctive first."""

from typing import TYPE_CHECKING

from jamroom.engine.core.registry import Registry

if TYPE_CHECKING:
    from jamroom.rooms.importers.importer import Importer

IMPORTERS: "Registry[Importer]" = Registry(
    "format",
    "jamroom.rooms.importers.formats",
    {
        "vcr": "vcr:IMPORTER",
        "ag2-runtime": "ag2_runtime:IMPORTER",
        "langgraph": "langgraph:IMPORTER",
        "otel": "otel:IMPORTER",
        "langfuse": "langfuse:IMPORTER",
        "openai-agents": "openai_agents:IMPORTER",
        "crewai": "crewai:IMPORTER",
        "claude-code": "claude_code:IMPORTER",
        "codex": "codex:IMPORTER",
        "swe-agent": "swe_agent:IMPORTER",
        "openhands": "openhands:IMPORTER",
        "atif": "atif:IMPORTER",
        "inspect": "inspect:IMPORTER",
        "ag2-hub": "ag2_hub:IMPORTER",
        "pydantic-ai": "pydantic_ai:IMPORTER",
        "chatdev2": "chatdev2:IMPORTER",
        "sillytavern": "sillytavern:IMPORTER",
        "slack": "slack:IMPORTER",
        "discord": "discord:IMPORTER",
        "adk": "adk:IMPORTER",
        "protoss": "protoss:IMPORTER",
        "chatarena": "chatarena:IMPORTER",
        "csv": "table:IMPORTER",
        "chatdev": "chatdev:IMPORTER",
        "ag2-console": "ag2_console:IMPORTER",
        "agentchat-console": "agentchat_console:IMPORTER",
        "langchain-console": "langchain_console:IMPORTER",
        "crewai-console": "crewai_console:IMPORTER",
        "metagpt": "metagpt:IMPORTER",
        "agent-framework": "agent_framework:IMPORTER",
        "ag2-events": "ag2_events:IMPORTER",
        "agentchat": "agentchat:IMPORTER",
        "langchain": "langchain:IMPORTER",
        "messages": "messages:IMPORTER",
        "irc": "irc:IMPORTER",
        "text": "text:IMPORTER",
    },
)

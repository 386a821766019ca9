"""Made-up programs that call a model through any of three APIs, without a proxy or a server."""

import json
from typing import NamedTuple

from tests.engine.test_threads import Program


class Entry(NamedTuple):
    role: str  # user, assistant, system, call or result
    text: str
    name: str = ""  # of its speaker, or of the tool
    id: str = ""


def user(text, name=""):
    return Entry("user", text, name)


class Agent:
    """One thread. A test may change its `history`, `system` and `tools` between calls."""

    def __init__(self, program: Program, api, system, tools="", history=(), session=""):
        self.program, self.api, self.system, self.session = program, api, system, session
        self.tools, self.history = tools.split(), list(history)

    def hears(self, text, name=""):
        self.history.append(user(text, name))
        return self

    def says(self, text, **options):
        return self._ask([Entry("assistant", text)], **options)

    def calls(self, tool, result=None, /, **arguments):
        self._ask([Entry("call", json.dumps(arguments), tool, f"call_{self.program.transcriber.tick}")])
        return self if result is None else self.gets(result)

    def gets(self, result):
        call = next(each for each in reversed(self.history) if each.role == "call")
        self.history.append(Entry("result", result, id=call.id))
        return self

    def is_refused(self):
        return self._ask([], status=400)

    def summarise(self, summary, keep=0):
        """Has another agent summarise the history, and goes on from that and the last `keep` entries."""
        cut = len(self.history) - keep
        shown = "\n".join(f"{each.role}: {each.text}" for each in self.history[:cut])
        Agent(self.program, self.api, "Summarise this conversation.", session=self.session).hears(shown).says(summary)
        self.history[:cut] = [user(f"Summary of the conversation so far:\n{summary}")]
        return self

    def _ask(self, reply, status=200, cached=None):
        body, response = BODIES[self.api](self, reply)
        if cached is not None:
            response["usage"] = USAGE[self.api](len(json.dumps(body)) // 4, cached)
        self.program.send(self.api, {"model": "m", **body}, response, status, session=self.session)
        self.history += reply
        return self


SCHEMA = {"type": "object", "properties": {}}


def _chat(agent, reply):
    def message(entry):
        if entry.role == "call":
            function = {"name": entry.name, "arguments": entry.text}
            return {"role": "assistant", "tool_calls": [{"id": entry.id, "function": function}]}
        if entry.role == "result":
            return {"role": "tool", "tool_call_id": entry.id, "content": entry.text}
        return {"role": entry.role, "content": entry.text} | ({"name": entry.name} if entry.name else {})

    tools = [{"type": "function", "function": {"name": name, "parameters": SCHEMA}} for name in agent.tools]
    body = {"messages": list(map(message, [Entry("system", agent.system), *agent.history])), "tools": tools}
    return body, {"choices": [{"message": message(each)} for each in reply]}


def _responses(agent, reply):
    def item(entry):
        if entry.role == "call":
            return {"type": "function_call", "call_id": entry.id, "name": entry.name, "arguments": entry.text}
        if entry.role == "result":
            return {"type": "function_call_output", "call_id": entry.id, "output": entry.text}
        part = {"type": "output_text" if entry.role == "assistant" else "input_text", "text": _labelled(entry)}
        return {"type": "message", "role": entry.role, "content": [part]}

    tools = [{"type": "function", "name": name, "parameters": SCHEMA} for name in agent.tools]
    body = {"instructions": agent.system, "input": list(map(item, agent.history)), "tools": tools}
    return body, {"output": list(map(item, reply))}


def _messages(agent, reply):
    def block(entry):
        if entry.role == "call":
            return {"type": "tool_use", "id": entry.id, "name": entry.name, "input": json.loads(entry.text)}
        if entry.role == "result":
            return {"type": "tool_result", "tool_use_id": entry.id, "content": entry.text}
        return {"type": "text", "text": _labelled(entry)}

    roles = {"call": "assistant", "result": "user"}
    messages = [{"role": roles.get(each.role, each.role), "content": [block(each)]} for each in agent.history]
    tools = [{"name": name, "input_schema": SCHEMA} for name in agent.tools]
    return {"system": agent.system, "messages": messages, "tools": tools}, {"content": list(map(block, reply))}


def _labelled(entry):
    return f"{entry.name}: {entry.text}" if entry.name else entry.text


BODIES = {"chat": _chat, "responses": _responses, "messages": _messages}
USAGE = {
    "chat": lambda total, cached: {"prompt_tokens": total, "prompt_tokens_details": {"cached_tokens": cached}},
    "responses": lambda total, cached: {"input_tokens": total, "input_tokens_details": {"cached_tokens": cached}},
    "messages": lambda total, cached: {
        "input_tokens": 9, "cache_read_input_tokens": cached, "cache_creation_input_tokens": total - cached - 9,
    },
}  # fmt: skip

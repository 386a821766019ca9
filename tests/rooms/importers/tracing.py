"""Traces as instrumented programs write them."""

import json
from itertools import count

START = 1_790_000_000
_ids = count(1)


def typed(value):
    if isinstance(value, list):
        return {"arrayValue": {"values": [typed(each) for each in value]}}
    return {"intValue": str(value)} if isinstance(value, int) else {"stringValue": value}


def span(name, at, attributes, parent=None, trace="t1", lasts=1, **more):
    return {
        "traceId": parent["traceId"] if parent else trace,
        "spanId": f"{next(_ids):016x}",
        "parentSpanId": parent["spanId"] if parent else "",
        "name": name,
        "startTimeUnixNano": str(int((START + at) * 10**9)),
        "endTimeUnixNano": str(int((START + at + lasts) * 10**9)),
        "attributes": [{"key": key, "value": typed(value)} for key, value in attributes.items()],
        **more,
    }


def otlp(*spans, scope="gen_ai"):
    return json.dumps({"resourceSpans": [{"scopeSpans": [{"scope": {"name": scope}, "spans": list(spans)}]}]}) + "\n"


def text(role, words):
    return {"role": role, "parts": [{"type": "text", "content": words}]}


def gen_ai(sent, reply, **more):
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.input.messages": json.dumps(sent),
        "gen_ai.output.messages": json.dumps([reply]),
        "gen_ai.usage.input_tokens": 10,
        "gen_ai.usage.output_tokens": 3,
    } | more


def open_inference(sent, reply):
    sides = {"input": sent, "output": [("assistant", reply)]}
    return {"openinference.span.kind": "LLM"} | {
        f"llm.{side}_messages.{number}.message.{key}": value
        for side, messages in sides.items()
        for number, message in enumerate(messages)
        for key, value in zip(("role", "content"), message, strict=True)
    }


def turn(agent, at, attributes, trace="t1", parent=None, **more):
    """An agent's span, and that of its one call."""
    about = {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": agent}
    outer = span(f"invoke_agent {agent}", at, about, parent, trace, lasts=2)
    return outer, span("chat", at, attributes, outer, **more)

"""LangChain's messages from `dumps`, `messages_to_dict`, `model_dump` or `print`, and LangGraph's states of them."""

import re
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from jamroom.engine.llm.content import (
    CLASS,
    Fields,
    call_of,
    fields_of,
    items_of,
    name_of,
    objects_in,
    text_of,
)
from jamroom.rooms.importers.formats import messages
from jamroom.rooms.importers.importer import Importer, Sample, combine_importers
from jamroom.rooms.importers.message_format import MessageFormat
from jamroom.rooms.importers.records import HUMANS, UNNAMED, Entry, Record, SourceStop, calls_in
from jamroom.rooms.importers.reprs import whole_repr
from jamroom.rooms.io.jsontext import as_list

NODE = "_node"  # keys that we add to a message: the node that made it
NESTED = "_nested"  # a later state may repeat it with another id
ROUTE = "_route"  # it is not a message, but a node's choice of the next node
_ROUTE_KEYS = ("next", "next_agent", "next_speaker", "next_node", "goto")
_ENDS = ("FINISH", "__end__", "END", "finish", "end")
_MODES = ("values", "updates", "messages", "debug", "tasks", "checkpoints", "custom")
# What `debug=True` and `print_mode` put before each chunk.
_PRINTED = re.compile(
    rf"^\[(?P<mode>{'|'.join(_MODES)})\] (?:\[graph=(?P<graph>\(.*?\))\] )?(?P<chunk>.*)", re.MULTILINE
)

_KINDS = ("human", "ai", "system", "tool", "function", "chat", "remove")
_NOT_NODES = ("values", "state", "input", "inputs", "output", "outputs", "result", "data", "channel_values", "kwargs")


def _kind(name: Any) -> str:
    kind = name_of(name).removesuffix("Chunk").removesuffix("Message").lower()
    return kind if kind in _KINDS else ""


def _kind_and_fields(message: Fields) -> tuple[str, Fields] | None:
    """The kind and the fields of a message in any of its forms."""
    path, data = message.get("id"), fields_of(message.get("data"))
    if "lc" in message and type(path) is list and path and (kind := _kind(path[-1])):
        return kind, fields_of(message.get("kwargs"))
    if (kind := _kind(message.get("type") or message.get(CLASS))) and "content" in (data or message):
        return kind, data or message
    if "content" in message and ("response_metadata" in message or message.keys() >= {"tool_call_id", "id", "name"}):
        # print(message) leaves out the class.
        return "tool" if "tool_call_id" in message else "ai" if "tool_calls" in message else "chat", message
    return None


def _stringified(state: Any) -> list[str]:
    """The messages of a state that was saved by `json.dumps(state, default=str)`."""
    listed = fields_of(state).get("messages")
    printed = type(listed) is list and all(type(each) is str and each.startswith("content=") for each in listed)
    return listed if printed and listed else []


def _matches(value: Fields) -> bool:
    # A plain message with a role may happen to have a `type` as well.
    is_plain = "role" in value and "response_metadata" not in value
    return not is_plain and bool(_kind_and_fields(value) or _stringified(value))


def read_message(message: Fields) -> Sequence[Entry] | None:
    if ROUTE in message:
        return _route(name_of(message.get(NODE)) or UNNAMED, name_of(message[ROUTE]))
    if not (opened := _kind_and_fields(message)):
        named = {"name": message.get(NODE)} if message.get("role") in ("assistant", "ai") else {}
        entries = messages.read_message(named | message) if "role" in message else None
        return entries and [replace(each, nested=NODE in message) if type(each) is Record else each for each in entries]
    kind, fields = opened
    name, text = name_of(fields.get("name")), text_of(fields.get("content"))
    key = name_of(fields.get("id"))
    if kind == "remove":
        return ()  # it trims the state, and is nobody's message
    if kind in ("tool", "function"):
        call, failed = name_of(fields.get("tool_call_id")), fields.get("status") == "error"
        return (Record("tool", "", key=key).with_result(text, name, call, failed),)
    author, person = name or _default_author(kind, fields, message), name in HUMANS or (kind == "human" and not name)
    items = items_of(fields | {"role": "assistant"})
    thoughts = [item for item in items if item.role == "thought"]
    text = text_of([item.text for item in items if item.role == "assistant"]) if thoughts else text
    record = Record(author, text, "note" if kind == "system" else "message", person, key=key)
    record = replace(record, nested=bool(message.get(NESTED)))
    calls = calls_in(items) + [call_of(call) for call in objects_in(fields.get("invalid_tool_calls"))]
    record = record.with_calls(calls or calls_in(items_of(fields_of(fields.get("additional_kwargs")))))
    about = fields_of(fields.get("response_metadata"))
    usage = fields.get("usage_metadata") or about.get("token_usage") or about.get("tokenUsage") or about.get("usage")
    return (*(Record(author, "", key=key).with_items(thoughts) if thoughts else ()), record.with_usage(usage))


def _route(node: str, chosen: str) -> Sequence[Entry]:
    if chosen in _ENDS:
        return (Record(node, f"Next: {chosen}", "note"), SourceStop("finished", f"{node} chose {chosen}."))
    return (Record(node, f"Next speaker: {chosen}", "note", successor=chosen),)


def _default_author(kind: str, fields: Fields, message: Fields) -> str:
    """What the source calls the author of a message that has no name."""
    if kind == "chat":
        return name_of(fields.get("role")) or UNNAMED
    if kind == "ai" and (node := name_of(message.get(NODE))):
        return node
    return name_of(message["id"][-1]) if fields is message.get("kwargs") and "type" not in fields else kind


def _unwrap(value: Any) -> Any:
    """A graph's stream names the node, or the subgraph, that each message came from."""
    match value:
        case [dict() as message, {"langgraph_node": node}]:
            return [message | {NODE: node}]
        case {"type": "task_result", "payload": {"name": str() as node, "result": dict() as state}}:
            return {node: _node_messages(node, state)}
        case {"type": str() as mode, "ns": list() as path, "data": chunk} | [list() as path, str() as mode, chunk]:
            return _unwrap([path, chunk] if mode in ("updates", "values") else chunk)
        case [str() as mode, chunk] if mode in _MODES:
            return _unwrap(chunk)
        case [[], chunk]:
            return _unwrap(chunk)
        case [[*_, str() as subgraph], dict() as update]:
            states = {"": update} if "messages" in update else update
            return {
                node: _node_messages(subgraph.partition(":")[0], state, nested=True) for node, state in states.items()
            }
        case dict() if len(value) == 1 and next(iter(value)) not in (*_NOT_NODES, "messages"):
            return {node: _node_messages(node, state) for node, state in value.items()}
    return [whole_repr(each) or each for each in _stringified(value)] or value


def _node_messages(node: str, state: Any, nested: bool = False) -> Any:
    """A node's update as a list of its messages, and then its choice of the next node."""
    made = fields_of(state).get("messages") or []
    listed = [as_message_dict(message) for message in as_list(made)]
    tagged = [{NODE: node, NESTED: nested} | message for message in objects_in(listed)]
    chosen = next((state[key] for key in _ROUTE_KEYS if type(fields_of(state).get(key)) is str), "")
    routes = [{NODE: node, ROUTE: chosen}] if chosen and chosen != node else []
    return tagged + routes if (tagged or routes) and len(tagged) == len(listed) else state


def as_message_dict(message: Any) -> Any:
    """A message may be given as a role and a text."""
    match message:
        case [str() as role, str() as content]:
            return {"role": role, "content": content}
    return message


def _as_chunks(sample: Sample) -> Sample:
    """What `print_mode` prints, as `stream` would have yielded it."""
    return sample.with_text(
        _PRINTED.sub(lambda at: f"({at['graph'] or '()'}, '{at['mode']}', {at['chunk']})", sample.text)
    )


_VALUES = MessageFormat(_matches, read_message, _unwrap, snapshots=True).importer("")
IMPORTER = combine_importers(
    "langchain",
    Importer("", lambda sample: bool(_PRINTED.search(sample.opening)), lambda sample: _VALUES.read(_as_chunks(sample))),
    _VALUES,
)

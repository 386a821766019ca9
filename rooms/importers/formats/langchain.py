"""LangChain's messages from `dumps`, `messages_to_dict`, `model_dump` or `print`, and LangGraph's states of them."""

from collections.abc import Sequence
from typing import Any

from jamroom.engine.text.content import (
    CLASS,
    Fields,
    Result,
    call_of,
    calls_in,
    fields_of,
    name_of,
    objects_in,
    text_of,
)
from jamroom.rooms.importers.formats import messages
from jamroom.rooms.importers.records import HUMANS, UNNAMED, Entry, Record
from jamroom.rooms.importers.reprs import whole_repr
from jamroom.rooms.importers.shapes import Shape
from jamroom.rooms.importers.tools import answering, calling, costing

NODE = "_node"  # the key under which a message is given the name of the node that made it

_KINDS = ("human", "ai", "system", "tool", "function", "chat", "remove")
_NOT_NODES = ("values", "state", "input", "inputs", "output", "outputs", "result", "data", "channel_values", "kwargs")


def _kind(name: Any) -> str:
    kind = name_of(name).removesuffix("Chunk").removesuffix("Message").lower()
    return kind if kind in _KINDS else ""


def _opened(message: Fields) -> tuple[str, Fields] | None:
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


def _marks(value: Fields) -> bool:
    # A plain message with a role may happen to have a `type` as well.
    return ("role" not in value or "response_metadata" in value) and bool(_opened(value) or _stringified(value))


def _read_message(message: Fields) -> Sequence[Entry] | None:
    if not (opened := _opened(message)):
        return messages.read_message(message) if "role" in message else None
    kind, fields = opened
    name, text = name_of(fields.get("name")), text_of(fields.get("content"))
    key = name_of(fields.get("id"))
    if kind in ("tool", "function"):
        result = Result(name_of(fields.get("tool_call_id")), name, text, fields.get("status") == "error")
        return (answering(Record("tool", "", key=key), [result]),)
    author, person = name or _nameless(kind, fields, message), name in HUMANS or (kind == "human" and not name)
    record = Record(author, text, "note" if kind in ("system", "remove") else "message", person, key=key)
    calls = calls_in(fields) + [call_of(call) for call in objects_in(fields.get("invalid_tool_calls"))]
    record = calling(record, calls or calls_in(fields_of(fields.get("additional_kwargs"))))
    about = fields_of(fields.get("response_metadata"))
    usage = fields.get("usage_metadata") or about.get("token_usage") or about.get("tokenUsage") or about.get("usage")
    return (costing(record, usage),)


def _nameless(kind: str, fields: Fields, message: Fields) -> str:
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
        case [[*_, str() as subgraph], dict() as update]:
            return {node: _from(subgraph.partition(":")[0], state) for node, state in update.items()}
        case dict() if len(value) == 1 and next(iter(value)) not in (*_NOT_NODES, "messages"):
            return {node: _from(node, state) for node, state in value.items()}
    return [whole_repr(each) or each for each in _stringified(value)] or value


def _from(node: str, state: Any) -> Any:
    made = fields_of(state).get("messages")
    tagged = [{NODE: node} | message for message in objects_in(made if type(made) is list else [made])]
    return tagged if tagged and len(tagged) == (len(made) if type(made) is list else 1) else state


IMPORTER = Shape(_marks, _read_message, _unwrap, snapshots=True).importer("langchain")

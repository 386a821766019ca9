"""Changing what a request says while keeping it valid for its API, and making it safe to send again.

No API's layout is known here. To find where an item's text is kept, each string of its entry is marked in turn and the
entry is read again.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from typing import Any, NamedTuple

from msgspec.structs import replace

from jamroom.engine.llm.api import Api, Place
from jamroom.engine.llm.content import MEDIA_NOTE, Fields, Item, as_json, fields_of, name_of, objects_in
from jamroom.engine.llm.request import Request

WITHHELD = "[withheld]"  # stands for a text that its API does not let go missing, such as a tool's result
SHORTEST_QUOTE = 16
_INPUT_MEDIA = ("input_image", "input_file")  # the parts beside which a text is "input_text"
_MARK = "\ue000"
_SPEECH = ("system", "user", "assistant")
# A fixed seed would make every trial the same trial, and the others ask for something other than one whole reply.
_NOT_RESENT = ("stream", "stream_options", "background", "seed", "n")
_PROGRAM_TOOLS = ("function", "custom", "bash", "text_editor", "computer", "memory", "local_shell", "apply_patch")


class Cut(NamedTuple):
    """A stretch of the text of one of `Request.items`."""

    item: int
    start: int
    end: int


def places_of(text: str, items: Sequence[Item]) -> Iterator[Cut]:
    """Where a request holds a message. A short one, such as "OK", counts only as a whole item."""
    for number, item in enumerate(items):
        if item.text.strip() == text.strip():
            yield Cut(number, 0, len(item.text))
        elif len(text) >= SHORTEST_QUOTE:
            yield from (Cut(number, *found.span()) for found in re.finditer(re.escape(text), item.text))


def edited(request: Request, cuts: Iterable[Cut] = (), lines: Sequence[str] = ()) -> Request:
    """The request without these stretches, and with these lines from the user. It needs no history on the server."""
    api, body = request.api, request.inherited | request.body
    entries = dict(request.placed_entries())
    gaps: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for cut in cuts:
        gaps[cut.item].append((cut.start, cut.end))
    if gaps:
        keys = [key for key in body if key.replace("_", "").lower() == api.instructions.lower()]
        prompt, entries = deepcopy({key: body.pop(key) for key in keys}), deepcopy(entries)
        changes = [each for item, own in gaps.items() for each in _changes(request, item, own, prompt, entries)]
        for holder, key, text in changes:
            holder[key] = text
        body |= {} if _is_emptied(api.system_text(prompt)) else prompt
        entries = {place: entry for place, entry in entries.items() if not _can_go(api.items(fields_of(entry)))}
    kept = list(entries.values())
    at = _place_for_lines(api, kept)
    kept[at:at] = [entry for line in lines for entry in api.entries(api.with_line({}, line))]
    is_linked = request.earlier or api.previous_id(body) or api.conversation_id(body)
    body = api.self_contained(body, kept, True) if is_linked else body | {api.history: kept}
    return replace(request, body=body, earlier=[], inherited={})


def as_forked(request: Request, withheld: tuple[str, ...], delivered: tuple[str, ...]) -> Request:
    """The request notes the change, so that a replay can make it again."""
    if not (withheld or delivered):
        return request
    cuts = [cut for text in withheld for cut in places_of(text, request.items)]
    return replace(edited(request, cuts, delivered), withheld=withheld, delivered=delivered)


def _place_for_lines(api: Api, entries: list[Any]) -> int:
    """Before the user's last message: that is still the one answered, and no call is parted from its result."""
    for number in reversed(range(len(entries))):
        if {item.role for item in api.items(fields_of(entries[number]))} == {"user"}:
            return number
    return len(entries)


def _without(text: str, offset: int, gaps: Sequence[tuple[int, int]]) -> str:
    """`text` is at `offset` in the text that the gaps are counted in."""
    pieces, done = [], 0
    for start, end in sorted(gaps):
        pieces.append(text[done : max(done, start - offset)])
        done = max(done, end - offset)
    return "".join(pieces) + text[done:]


def _is_emptied(text: str) -> bool:
    return WITHHELD in text and not text.replace(WITHHELD, "").strip()


def _can_go(items: Iterable[Item]) -> bool:
    """Whether an entry held only speech, all of which is withheld."""
    return {item.role in _SPEECH and _is_emptied(item.text) for item in items} == {True}


def _changes(
    request: Request, number: int, gaps: list[tuple[int, int]], prompt: Fields, entries: dict[Place, Any]
) -> Iterator[tuple[Any, Any, str]]:
    """Each string that holds some of the gaps in an item: its container, its key there, and what is left of it."""
    api, (place, item) = request.api, request.placed_items[number]
    window: dict[Any, Any] = prompt
    if place.number is not None:  # an API may join several entries into one item
        places, following = list(entries), request.placed_items[number + 1 : number + 2]
        end = places.index(following[0][0]) + 1 if following else None
        window = {at: entries[at] for at in places[places.index(place) : end]}

    def read() -> list[str]:
        if place.number is None:
            return [api.system_text(prompt)]
        placed = [(at, each) for at, entry in window.items() for each in api.items(fields_of(entry))]
        return [each.text for _, each in api.joined(placed) if each.role == item.role]

    texts = read()
    alike = [at for at, text in enumerate(texts) if text == item.text]
    twins = sum(
        (at, each.role, each.text) == (place, item.role, item.text) for at, each in request.placed_items[:number]
    )
    for holder, key in list(_strings(window)) if twins < len(alike) else ():
        text = holder[key]
        if not text.strip() or (text not in item.text and as_json(text) not in item.text):
            continue
        holder[key] = _MARK + text
        marked = read()
        holder[key] = text
        offset = marked[alike[twins]].find(_MARK) if len(marked) == len(texts) else -1
        if offset < 0 or marked[alike[twins]].replace(_MARK, "", 1) != item.text:
            continue
        written = text if item.text.startswith(text, offset) else as_json(text)[1:-1]  # it is inside JSON
        if (left := _without(written, offset, gaps)) == written:
            continue
        if item.role == "call" and text == item.text:  # arguments that are kept as a string must stay JSON
            yield holder, key, "{}"
        else:
            yield holder, key, left if written == text and left.strip() else WITHHELD


def _strings(holder: Any) -> Iterator[tuple[Any, Any]]:
    """Each string below this list or object, as its container and its key there."""
    for key, value in holder.items() if type(holder) is dict else enumerate(holder):
        if type(value) is str:
            yield holder, key
        elif type(value) in (dict, list):
            yield from _strings(value)


class Resendable(NamedTuple):
    body: Fields
    media: int  # how many files it lacks, since the recording did not keep them
    server_tools: list[str]  # those taken out, since the server would have run them


def resendable(request: Request) -> Resendable:
    """The body of an `edited` request, as it is sent with no program behind it."""
    api, notes = request.api, list[str]()
    body = {key: value for key, value in request.body.items() if key not in _NOT_RESENT}
    body[api.history] = _media_in_words(api.entries(body), notes)
    for key in body.keys() & {"generationConfig", "generation_config"}:
        body[key] = {name: value for name, value in fields_of(body[key]).items() if name != "seed"}
    servers = [name_of(server) for server in objects_in(body.pop("mcp_servers", None))]
    if body.pop("web_search_options", None) is not None:
        servers.append("web_search")
    if removed := [tool for tool in objects_in(body.get("tools")) if not _is_the_programs(tool)]:
        servers += [name_of(tool.get("type")) or next(iter(tool), "") for tool in removed]
        body["tools"] = [tool for tool in body["tools"] if tool not in removed]
        body = {key: value for key, value in body.items() if body["tools"] or key not in ("tools", "tool_choice")}
    return Resendable(body, len(notes), servers)


def _is_the_programs(tool: Fields) -> bool:
    """Whether the model can only ask for this tool, and leaves running it to the program."""
    if kind := name_of(tool.get("type")):
        return kind.startswith(_PROGRAM_TOOLS)
    return "name" in tool or all(key.lower().startswith("function") for key in tool)


def _media_in_words(value: Any, notes: list[str]) -> Any:
    """A part whose file was not kept would be refused, so it becomes a text that says what was there."""
    if type(value) is dict:
        return {key: _media_in_words(inner, notes) for key, inner in value.items()}
    if type(value) is not list:
        return value
    parts = []
    for part in value:
        fields = {key: each for key, each in fields_of(part).items() if key not in ("text", "content", "output")}
        inside = [*fields.values(), *(inner for each in fields.values() for inner in fields_of(each).values())]
        note = next((each for each in inside if type(each) is str and MEDIA_NOTE.fullmatch(each)), None)
        if note and "role" not in part:
            notes.append(note)
            kind = name_of(part.get("type"))
            part = {"text": note} | ({"type": "input_text" if kind in _INPUT_MEDIA else "text"} if kind else {})
        parts.append(_media_in_words(part, notes))
    return parts

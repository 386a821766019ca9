"""A Slack export: a folder for each channel, with a file for each day. Its API's history reads the same."""

import html
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from jamroom.engine.llm.content import Fields, fields_of, name_of, objects_in, text_of
from jamroom.rooms.importers.importer import Sample, Transcripts, json_importer, read_side_file
from jamroom.rooms.importers.records import SYSTEM, UNNAMED, Entry, Notice, Record, unique_names
from jamroom.rooms.importers.times import time_in

NO_USERS = "it names some people only by id. Open it in its export's folder, where users.json has the names."
_LINK = re.compile(r"<([@#!]?)([^<>|\s]++)(?:\|([^<>]*+))?>")
_SPOKEN = ("", "bot_message", "me_message", "thread_broadcast", "file_share", "assistant_app_thread")
_TEXT_KEYS = ("pretext", "title", "text", "value", "alt_text", "fields", "elements", "blocks", "rows")
_INLINE = {
    "user": ("user_id", "<@{}>"),
    "channel": ("channel_id", "<#{}>"),
    "broadcast": ("range", "<!{}>"),
    "emoji": ("name", ":{}:"),
}
_DAYS = "[12]???-??-??.json"


def _is_message(message: Fields) -> bool:
    is_slack = message.get("type") == "message" and type(message.get("ts")) is str
    return is_slack and bool(message.keys() & {"user", "bot_id", "subtype"})


def _messages(value: Fields) -> list[Fields]:
    return list(filter(_is_message, objects_in(value.get("messages")) or [value]))


def _display_name(profile: Fields) -> str:
    return next(filter(None, (name_of(profile.get(key)) for key in ("display_name", "name", "real_name"))), "")


def _block_text(block: Any) -> str:
    """A block as the markup that a message's `text` would have."""
    if type(block) is list:
        return "\n".join(filter(None, map(_block_text, block)))
    fields = fields_of(block)
    kind = name_of(fields.get("type"))
    if kind in ("rich_text_section", "rich_text_quote", "rich_text_preformatted"):
        return "".join(map(_block_text, objects_in(fields.get("elements"))))
    if kind in _INLINE:
        key, form = _INLINE[kind]
        return form.format(name_of(fields.get(key)))
    if kind == "link":
        return " ".join(filter(None, (text_of(fields.get("text")), name_of(fields.get("url")))))
    texts = (fields[key] for key in _TEXT_KEYS if fields.get(key) and (key != "value" or not kind))  # not a button's id
    return "\n".join(filter(None, (text if type(text) is str else _block_text(text) for text in texts)))


def _text(message: Fields) -> str:
    """Blocks are the body, and `text` only a fallback. But for what a person typed, `text` is complete and exact."""
    text, blocks = text_of(message.get("text")), objects_in(message.get("blocks"))
    is_typed = text and "bot_id" not in message and all(block.get("type") == "rich_text" for block in blocks)
    body = text if is_typed else _block_text(blocks) or text
    cards = (card for card in objects_in(message.get("attachments")) if not (body and "from_url" in card))  # previews
    files = (f"[{name_of(file) or 'file'}]" for file in objects_in(message.get("files")))
    return "\n".join(
        filter(None, [body, *(_block_text(card) or text_of(card.get("fallback")) for card in cards), *files])
    )


def _read(sample: Sample) -> Iterator[Entry]:
    messages = [each for part in sample.parts for value in part.objects for each in _messages(value)]
    users = read_side_file(sample.path.resolve().parent.parent / "users.json")
    names = {name_of(user.get("id")): _display_name(user | fields_of(user.get("profile"))) for user in users}
    for message in messages:
        profile = fields_of(message.get("user_profile") or message.get("bot_profile"))
        if (name := _display_name(profile)) and message.get("user"):
            names.setdefault(name_of(message["user"]), name)
    names = unique_names(names)

    def written(link: re.Match[str]) -> str:
        sign, target, label = link.groups()
        return (
            f"{sign.replace('!', '@')}{names.get(target) or (label or target).lstrip('@')}" if sign else label or target
        )

    for message in sorted(messages, key=lambda message: time_in(message) or 0):
        id = name_of(message.get("user") or message.get("bot_id"))
        name = name_of(message.get("username")) or names.get(id) or _display_name(fields_of(message.get("bot_profile")))
        record = Record(name or id or UNNAMED, html.unescape(_LINK.sub(written, _text(message))), time=time_in(message))
        if name_of(message.get("subtype")) not in _SPOKEN:
            record = replace(record, author=SYSTEM, kind="note")
        elif not name:
            yield Notice(NO_USERS)
        yield record


def _days(channel: Path) -> list[Path]:
    days = sorted(channel.glob(_DAYS))
    return days if days and any(map(_is_message, read_side_file(days[0]))) else []


def _in_folder(folder: Path) -> Transcripts | None:
    channels = sorted(folder.iterdir()) if (folder / "users.json").is_file() else [folder]
    return {channel: days for channel in channels if channel.is_dir() and (days := _days(channel))} or None


IMPORTER = replace(
    json_importer("slack", lambda value: bool(_messages(value)), _read), is_a_channel=True, in_folder=_in_folder
)

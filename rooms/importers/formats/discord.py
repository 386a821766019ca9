"""A Discord channel, as DiscordChatExporter saves it in JSON."""

from collections.abc import Iterator

from msgspec.structs import replace

from jamroom.engine.llm.content import Fields, fields_of, name_of, objects_in, text_of
from jamroom.rooms.importers.importer import Sample, json_importer
from jamroom.rooms.importers.records import SYSTEM, UNNAMED, ChatStart, Entry, Record, unique_names
from jamroom.rooms.importers.times import time_in

# The kinds 1 to 18 are Discord's own notices. The exporter writes those that it has no name for as numbers.
_NOTICES = frozenset({
    "RecipientAdd", "RecipientRemove", "Call", "ChannelNameChange", "ChannelIconChange", "ChannelPinnedMessage",
    "GuildMemberJoin", "ThreadCreated", *map(str, range(1, 19)),
})  # fmt: skip


def _matches(export: Fields) -> bool:
    return export.keys() >= {"guild", "channel", "messages"}


def _display_name(user: object) -> str:
    """By the nickname, which is how the export writes a mention."""
    return name_of(fields_of(user).get("nickname") or user) or UNNAMED


def _id(user: Fields) -> str:
    return f"{name_of(user.get('id'))} {name_of(user)}"


def _text(message: Fields) -> str:
    lines = [content := text_of(message.get("content"))]
    for embed in objects_in(message.get("embeds")):
        if embed.get("url") and name_of(embed["url"]) in content:
            continue  # Discord's own preview of a link
        lines += [text_of(embed.get("title")), text_of(embed.get("description"))]
        lines += [
            f"{text_of(each.get('name'))}: {text_of(each.get('value'))}" for each in objects_in(embed.get("fields"))
        ]
        lines.append(text_of(fields_of(embed.get("footer")).get("text")))
    lines += [f"[{name_of(file.get('fileName')) or 'file'}]" for file in objects_in(message.get("attachments"))]
    lines += [f"[{name_of(sticker) or 'sticker'}]" for sticker in objects_in(message.get("stickers"))]
    return "\n".join(filter(None, lines))


def _read(sample: Sample) -> Iterator[Entry]:
    for export in filter(_matches, sample.objects):
        yield ChatStart(name_of(export["channel"]))
        messages = objects_in(export["messages"])
        users = (
            user for each in messages for user in objects_in([each.get("author"), *objects_in(each.get("mentions"))])
        )
        names = unique_names({_id(user): _display_name(user) for user in users})
        for message in messages:
            author, time = names.get(_id(fields_of(message.get("author"))), UNNAMED), time_in(message)
            text = _text(message)
            if name_of(message.get("type")) not in _NOTICES:
                mentioned = tuple(names[_id(user)] for user in objects_in(message.get("mentions")))
                yield Record(author, text, addressees=mentioned, time=time)
            else:
                yield Record(SYSTEM, f"{author}: {text}", "note", time=time)


IMPORTER = replace(json_importer("discord", _matches, _read), is_a_channel=True)

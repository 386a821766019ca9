"""A SillyTavern chat. `mes` is the swipe that was kept; the others were never part of the chat."""

from collections.abc import Iterator

from jamroom.engine.llm.content import Fields, fields_of, name_of, text_of
from jamroom.rooms.importers.importer import Sample, json_importer
from jamroom.rooms.importers.records import UNNAMED, Entry, Record
from jamroom.rooms.importers.times import time_of


def _matches(line: Fields) -> bool:
    return line.keys() >= {"name", "mes"}


def _read(sample: Sample) -> Iterator[Entry]:
    for line in filter(_matches, sample.objects):
        author, time = name_of(line["name"]) or UNNAMED, time_of(line.get("send_date"))
        if thought := text_of(fields_of(line.get("extra")).get("reasoning")):
            yield Record(author, thought, "note", time=time)
        is_hidden = line.get("is_system") is True  # from the model, whoever wrote it
        yield Record(
            author, text_of(line["mes"]), "note" if is_hidden else "message", bool(line.get("is_user")), time=time
        )


IMPORTER = json_importer("sillytavern", _matches, _read, mixed=True)

"""A Jupyter notebook's outputs. Each cell that printed a transcript is a chat, in whatever format it was printed."""

import re
from collections.abc import Iterator, Sequence
from itertools import filterfalse
from typing import Any

from jamroom.engine.core.errors import BadInput
from jamroom.engine.llm.content import Fields, fields_of, name_of, objects_in
from jamroom.rooms.importers.guesses import guess_warning
from jamroom.rooms.importers.importer import Importer, Sample
from jamroom.rooms.importers.records import Caption, ChatStart, Entry, Record, SourceStop
from jamroom.rooms.io.jsontext import as_list
from jamroom.rooms.transcript.whole import WholeFileImport

_CELLS = re.compile(rb'"cells"\s*:\s*\[\s*[{\]]')
_OBJECT = re.compile(r"<\w+(?:\.\w+)+ [^\n]*>")  # how a picture or a widget is shown as text; it is not IRC


def is_notebook(sample: Sample) -> bool:
    return bool(_CELLS.search(sample.head)) and any("nbformat" in each and "cells" in each for each in sample.objects)


def read_notebook(sample: Sample, importers: Sequence[Importer]) -> WholeFileImport:
    """Any cell may print a line with a colon in it, so the generic formats are tried only if no other is found."""
    cells = [objects_in(cell.get("outputs")) for cell in objects_in(next(sample.objects).get("cells"))]
    for generic in (False, True):
        tried = [importer for importer in importers if importer.generic == generic]
        found = [(number, chat) for number, outputs in enumerate(cells, 1) if (chat := _chat(sample, outputs, tried))]
        if found:
            entries = [entry for number, (_, _, own) in found for entry in (ChatStart(f"cell {number}"), *own)]
            printed, importer, _ = found[0][1]
            return WholeFileImport(printed, importer, entries)
    raise BadInput("it is a notebook, but no cell's output is a transcript. Run it, and save it with its outputs.")


def _chat(sample: Sample, outputs: list[Fields], tried: list[Importer]) -> tuple[Sample, Importer, list[Entry]] | None:
    """A cell's value often repeats what it printed, so the first of the two that is a transcript is taken."""
    shown = [_joined(fields_of(output.get("data")).get("text/plain")) for output in outputs]
    for text in (
        _stream(outputs, "stdout"),
        "\n".join(filterfalse(_OBJECT.fullmatch, shown)),
        _stream(outputs, "stderr"),
    ):
        printed = sample.with_text(text)
        for importer in tried if text.strip() else ():
            entries = list(importer.read(printed)) if importer.recognises(printed) else []
            records = [entry for entry in entries if type(entry) is Record]
            if records and not (importer.name == "text" and _are_labelled_values(printed, records)):
                return printed, importer, [*entries, *_errors(sample, outputs, text)]
    return None


def _are_labelled_values(printed: Sample, records: list[Record]) -> bool:
    """Cells often print lines such as `Model: small` and `Loss: 0.3`, which are no chat."""
    each_once = len({record.author for record in records}) == len(records)
    sentences = sum(
        record.text.count(" ") > 2 or record.text.endswith((".", "?", "!", "。", "？")) for record in records
    )
    return bool(guess_warning(printed, records)) or (each_once and 2 * sentences < len(records))


def _errors(sample: Sample, outputs: list[Fields], taken: str) -> Iterator[Entry]:
    if (warned := _stream(outputs, "stderr")) != taken:
        yield from (Caption(line) for line in sample.with_text(warned).text.split("\n") if line.strip())
    for output in outputs:
        if output.get("output_type") == "error":
            yield SourceStop.from_exception(
                f"{name_of(output.get('ename'))}: {name_of(output.get('evalue'))}".rstrip(": ")
            )


def _stream(outputs: list[Fields], name: str) -> str:
    return "".join(_joined(output.get("text")) for output in outputs if output.get("name") == name)


def _joined(lines: Any) -> str:
    return "".join(line for line in as_list(lines) if type(line) is str)

"""Names that users' files and programs depend on. Later releases may add to them, and may never drop one."""

import json
import sys
from pathlib import Path

import msgspec
import pytest

from jamroom.engine.core.events import CORE_EVENTS
from jamroom.engine.protocols.registry import PROTOCOLS

FIXTURES = Path(__file__).parent / "fixtures"
RELEASED = json.loads((FIXTURES / "released_names.json").read_text())


def saved_fields():
    """The fields of each event, by its tag."""
    events = [*CORE_EVENTS, *(event for protocol in PROTOCOLS.values() for event in protocol.events)]
    return {event.__struct_config__.tag: sorted(field_paths(msgspec.inspect.type_info(event))) for event in events}


def field_paths(kind, prefix=""):
    for place, field in enumerate(getattr(kind, "fields", ())):
        path = prefix + (str(place) if kind.array_like else field.encode_name)
        yield path
        yield from field_paths(field.type, f"{path}.")
    for inner in filter(None, [*getattr(kind, "types", ()), getattr(kind, "item_type", None)]):
        yield from field_paths(inner, prefix)


def key_paths(value, prefix=""):
    if isinstance(value, list):
        for item in value:
            yield from key_paths(item, prefix)
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield prefix + key
            yield from key_paths(inner, f"{prefix}{key}.")


def test_every_released_event_keeps_its_tag_and_fields():
    current = saved_fields()
    assert set(current) == set(RELEASED["events"]), "add a new event to released_names.json"
    lost = {tag: set(fields) - set(current.get(tag, ())) for tag, fields in RELEASED["events"].items()}
    assert {tag: fields for tag, fields in lost.items() if fields} == {}


@pytest.mark.parametrize("command", RELEASED["json"])
def test_every_released_json_key_is_still_printed(cli, monkeypatch, tmp_path, command):
    monkeypatch.chdir(FIXTURES)
    name, *arguments = command.split()
    filled = (each.replace("TMP", str(tmp_path)).replace("PYTHON", sys.executable) for each in arguments)
    _, out, _ = cli(name, "--json", *filled)
    printed = set(key_paths([json.loads(line) for line in out.splitlines()]))
    assert set(RELEASED["json"][command].split()) - printed == set()

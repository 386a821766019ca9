"""OpenHands trajectories. An event is an action with `args` or an observation with `content`.

Its `message` is only a caption for the UI.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from jamroom.engine.llm.content import Fields, as_json, fields_of, name_of, objects_in, text_of, tokens_in
from jamroom.rooms.importers.importer import Sample, json_importer
from jamroom.rooms.importers.records import ChatStart, Entry, Record, SourceStop, TokenUse
from jamroom.rooms.importers.times import time_in

AGENT = "agent"
_INTERNAL = ("null", "recall", "change_agent_state", "agent_state_changed")


def _is_event(event: Fields) -> bool:
    return "source" in event and (event.keys() >= {"action", "args"} or event.keys() >= {"observation", "extras"})


def _history(value: Fields) -> list[Fields]:
    """An evaluation saves each run as an object with its events in `history`."""
    return list(filter(_is_event, objects_in(value.get("history"))))


def _action(event: Fields) -> Iterator[Entry]:
    action, args = name_of(event["action"]), dict(fields_of(event["args"]))
    is_user = event["source"] == "user"
    base = Record("user" if is_user else AGENT, "", person=is_user, time=time_in(event))
    thought = text_of(args.pop("thought", None))
    if action == "system":
        yield base.as_note(text_of(args.get("content")))
    elif action == "message":
        yield replace(base, text=text_of(args.get("content")))
    elif action == "think":
        yield replace(base, text=thought, kind="note")
    elif action in ("finish", "reject"):
        texts = (thought, text_of(args.get("final_thought")), text_of(args.get("outputs") or None))
        yield replace(base, text="\n".join(filter(None, texts)) or text_of(event.get("message")))
        yield SourceStop("finished", f"The agent chose to {action}.")
    elif action not in _INTERNAL:
        given = {key: value for key, value in args.items() if value not in (None, "", False)}
        yield replace(base, text=thought).with_call(action, as_json(given), name_of(event.get("id")))


def _observation(event: Fields) -> Iterator[Entry]:
    kind, extras = name_of(event["observation"]), fields_of(event["extras"])
    if extras.get("agent_state") == "error":
        reason = text_of(extras.get("reason"))
        yield SourceStop("exhausted" if "maximum" in reason else "failed", reason)
    elif kind not in (*_INTERNAL, "think"):
        exit_code = (extras | fields_of(extras.get("metadata"))).get("exit_code")
        failed = kind == "error" or exit_code not in (None, 0, -1)  # -1 is a command that is still running
        base = Record(AGENT, "", time=time_in(event))
        yield base.with_result(text_of(event.get("content")), kind, name_of(event.get("cause")), failed)


def _read_run(events: list[Fields]) -> Iterator[Entry]:
    yield ChatStart()
    running_total, by_response = (0, 0), {}
    for event in events:
        yield from _action(event) if event.keys() >= {"action", "args"} else _observation(event)
        metrics = fields_of(event.get("llm_metrics"))
        running_total = max(running_total, tokens_in(metrics.get("accumulated_token_usage")))
        response = fields_of(fields_of(event.get("tool_call_metadata")).get("model_response"))
        by_response[name_of(response.get("id"))] = tokens_in(response.get("usage"))
    summed = sum(read for read, _ in by_response.values()), sum(written for _, written in by_response.values())
    yield TokenUse(AGENT, *max(running_total, summed))


def _read(sample: Sample) -> Iterator[Entry]:
    for events in filter(None, [list(filter(_is_event, sample.objects)), *map(_history, sample.objects)]):
        yield from _read_run(events)


IMPORTER = json_importer("openhands", lambda value: _is_event(value) or bool(_history(value)), _read)

"""Many runs as CSV: a row for each, with a count for each kind of finding."""

from pathlib import Path

from jamroom.engine.log.detector_runner import kinds_of_finding
from jamroom.rooms.experiments.survey.runs import Run, Survey
from jamroom.rooms.export.table import as_text, write_csv

COLUMNS = (
    "file", "chat", "title", "format", "stop", "turns", "messages", "tokens", "findings", *kinds_of_finding(),
    "suspect", "suspect_tick", "error",
)  # fmt: skip


def write_runs(survey: Survey, path: Path, force: bool) -> None:
    unread = ({"file": as_text(each.file), "error": as_text(each.cause)} for each in survey.unread)
    write_csv(path, force, COLUMNS, [*map(_row, survey.runs), *unread])


def _row(run: Run) -> dict[str, object]:
    kinds = [found.kind for found in run.findings]
    suspect = {"suspect": as_text(run.suspect.who), "suspect_tick": run.suspect.tick} if run.suspect else {}
    return {
        "file": as_text(run.file), "chat": run.chat, "title": as_text(run.title), "format": as_text(run.format),
        "stop": run.stop and run.stop.reason, "turns": run.turns, "messages": run.messages, "tokens": run.tokens,
        "findings": len(kinds), **{kind: kinds.count(kind) for kind in kinds_of_finding()}, **suspect,
    }  # fmt: skip

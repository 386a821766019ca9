"""What the page and the Markdown say about a run, in the same words."""

from jamroom.engine.core.events import GENERAL, Message
from jamroom.engine.findings.finding import Finding
from jamroom.engine.log.log import Log
from jamroom.engine.text.wording import counted

NO_STOP = "The transcript does not record why it stopped."


def facts(log: Log) -> list[str]:
    records, spec = log.records, log.head.spec
    origin = [spec.kind, f"seed {spec.seed}"] if records.rules else [records.origin]
    forks = [f"forked from {fork.parent or 'a run'} at tick {fork.tick:,}" for fork in log.header.forks[-1:]]
    return [*origin, *forks, f"{counted(len(log.messages), 'message')}, on ticks 0 to {log.ticks:,}"]


def labels(message: Message) -> list[str]:
    """What sets a message apart: its desk, who alone may read it, its kind and its addressee."""
    found = []
    if message.desk != GENERAL:
        found.append(f"#{message.desk}")
    if message.to:
        found.append(message.privacy)
    if message.kind != "message":
        found.append(message.kind_in_words)
    if message.cut:
        found.append(message.cut_in_words)
    return found + [f"→ {span.target}" for span in message.spans if span.start == span.end]


def ticks_of(finding: Finding) -> str:
    first, last = finding.ticks
    return f"tick {first:,}" if first == last else f"ticks {first:,}–{last:,}"

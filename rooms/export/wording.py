"""What the page and the Markdown say about a run, in the same words."""

from jamroom.engine.events import GENERAL, Message
from jamroom.engine.findings.finding import Finding
from jamroom.engine.log.log import Log
from jamroom.engine.text.words import counted

NO_STOP = "The transcript does not record why it stopped."


def facts(log: Log) -> list[str]:
    source, spec = log.header.source, log.head.spec
    origin = [f"imported from {source.format}"] if source else [spec.protocol, f"seed {spec.seed}"]
    forks = [f"forked from {fork.parent or 'a run'} at tick {fork.tick:,}" for fork in log.header.forks[-1:]]
    return [*origin, *forks, f"{counted(len(log.messages), 'message')}, on ticks 0 to {log.ticks:,}"]


def labels(message: Message) -> list[str]:
    """What sets a message apart: its desk, who alone may read it, its kind and its addressee."""
    return [
        *[f"#{message.desk}"] * (message.desk != GENERAL),
        *[message.privacy] * bool(message.to),
        *[message.kind_in_words] * (message.kind != "message"),
        *(f"→ {span.target}" for span in message.spans if span.start == span.end),
    ]


def ticks_of(finding: Finding) -> str:
    first, last = finding.ticks
    return f"tick {first:,}" if first == last else f"ticks {first:,}–{last:,}"

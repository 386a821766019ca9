"""The charts in a report: who addresses whom, and the gauges over the whole run."""

from collections import Counter
from collections.abc import Iterable

from rich.text import Text

from jamroom.engine.core.events import Message
from jamroom.engine.log.log import Log
from jamroom.engine.log.readings import GAUGES, bands, whole_run, with_signal
from jamroom.tui.text.charts import bar, figure
from jamroom.tui.text.colours import BOLD, Colours
from jamroom.tui.text.safe import fitted, line, shorten_middle
from jamroom.tui.text.tick_scale import TickScale

MOST_SPEAKERS = 60
BAR_WIDTH = 8


def matrix_lines(log: Log, colours: Colours, width: int, only: Iterable[Message] | None = None) -> list[Text]:
    roster = log.head.roster
    addressed, spoken = (log.columns.addressed, Counter(log.speakers())) if only is None else _counted(only)
    speakers = [who for who, _ in spoken.most_common(MOST_SPEAKERS)]
    received: Counter[str] = Counter()
    for (_, target), count in addressed.items():
        received[target] += count
    name_width = min(22, max((line(who).cell_len for who in speakers), default=0), width // 3)
    count_width = len(f"{max(spoken.values(), default=0):,}")
    lead_width = name_width + count_width + BAR_WIDTH + 8
    widest = max(9, (width - lead_width) // max(1, len(received)) - 1)
    cell = max(count_width, min(widest, max((line(who).cell_len for who in received), default=0))) + 1
    fitting = {who for who, _ in received.most_common(max(0, width - lead_width) // cell)}
    targets = [who for who in dict.fromkeys((*speakers, *received)) if who in fitting]

    def named(who: str, most: int) -> Text:
        return line((shorten_middle(who, most), colours.name(who, roster)[1]))

    def column(text: Text) -> Text:
        text = fitted(text, min(text.cell_len, cell - 1))
        return line(" " * (cell - text.cell_len), text)

    words = line(("messages, and pings to →" if received else "messages (nobody is pinged)", colours.dim))
    heading = fitted(words, lead_width) if targets else words
    lines = [line(heading, *(column(named(who, cell - 1)) for who in targets))]
    for who in speakers:
        share = spoken[who] / spoken.total()
        counts = [addressed[who, target] for target in targets]
        lines.append(
            line(
                fitted(named(who, name_width), name_width),
                f" {spoken[who]:{count_width},} ",
                bar(share, BAR_WIDTH, colours.voice(who, roster), colours),
                (f" {share:4.0%} ", colours.dim),
                *(column(line((f"{count:,}", BOLD) if count else ("·", colours.faint))) for count in counts),
            )
        )
    left_out = [f"{len(spoken) - len(speakers):,} quieter speakers"] if len(spoken) > len(speakers) else []
    if len(received) > len(targets):
        left_out.append(f"{len(received) - len(targets):,} less addressed")
    return ([line((f"Not shown: {' and '.join(left_out)}.", colours.dim))] if left_out else []) + lines


def _counted(messages: Iterable[Message]) -> tuple[Counter[tuple[str, str]], Counter[str]]:
    addressed: Counter[tuple[str, str]] = Counter()
    spoken: Counter[str] = Counter()
    for message in messages:
        spoken[message.author] += 1
        targets = dict.fromkeys((*message.mentions, *message.to))
        addressed.update((message.author, target) for target in targets if target != message.author)
    return addressed, spoken


LABEL_WIDTH = 12
NOTE_WIDTH = 11
MOST_CELLS_A_TICK = 4


def plot_lines(log: Log, colours: Colours, width: int) -> list[Text]:
    run = whole_run(log, log.ticks)
    names = [name for name in with_signal(run) if name != "cohesion"]  # which is tension upside down
    if not names or not log.ticks:
        return []
    track = TickScale(log.ticks, min(width - LABEL_WIDTH - NOTE_WIDTH, MOST_CELLS_A_TICK * log.ticks + 1))

    def row(label: str, text: Text, note: str = "") -> Text:
        return line((label.ljust(LABEL_WIDTH), colours.dim), text, (note, colours.dim))

    lines = []
    if bands(run) and log.records.rules:
        lines.append(row("stage" if log.head.spec.stages else "phase", track.phases(run, colours)))
    for name in names:
        top = max(reading.values().get(name, 0) for reading in run)
        scale = "" if GAUGES[name].unit == "share" else f" top {figure(name, top)}"
        lines.append(row(name, track.gauge(name, run, False, colours), scale))
    marks = track.marks(log.findings, log.head.stop is not None, colours)
    return [*lines, row("", marks), row("tick", track.axis(colours)), Text()]

"""Tokens that are paid for and need not be: a prompt that cannot be cached, and a block that keeps being added."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from statistics import median_low

from msgspec.structs import replace

from jamroom.engine.findings.finding import Finding
from jamroom.engine.findings.structure.step import Check, RunSoFar, Step, quoted, quoted_around, sentences
from jamroom.engine.llm.api import TokenCounts
from jamroom.engine.llm.call import Call, Span
from jamroom.engine.llm.packing import shared_length
from jamroom.engine.llm.prices import price

CHARACTERS_PER_TOKEN = 4  # where the server gave no count
SHORTEST_CACHED = 1024  # tokens; providers cache no shorter prompt
FEWEST_BREAKS = 2
LEAST_SAVING = 0.0001  # dollars
MOSTLY = 0.8  # of an agent's calls
LONG_OPENING = 2000  # characters; such a first message serves as a system prompt

FEWEST_COPIES = 3
SHORTEST_SENTENCE = 20  # characters
SHORTEST_BLOCK = 250
SHORTEST_RESULT = 1000
LEAST_SHARE = 0.2


@dataclass(slots=True)
class _Breaks:
    compared: int = 0
    calls: list[Call] = field(default_factory=list)
    tokens: int = 0  # that a cache could have served
    dollars: float = 0  # that it would have saved, on the calls whose price is known
    span: int = 0
    change: str = ""
    reusable: int = 0  # characters of the prompt after the change, as last measured


class CacheBreak(Check):
    kind = "cache_break"
    advice = (
        "Move what changes to the end of the request, after the last cache marker, and keep the tools in one order."
    )

    def __init__(self, run: RunSoFar) -> None:
        super().__init__(run)
        self._latest: dict[tuple[str, str], tuple[Call, list[Span]]] = {}
        self._breaks: defaultdict[str, _Breaks] = defaultdict(_Breaks)

    def read(self, step: Step) -> None:
        call, size = step.call, sum(step.call.lineage.sizes)
        tokens, cached, _ = call.tokens
        tokens = tokens or size // CHARACTERS_PER_TOKEN
        if tokens < SHORTEST_CACHED or not call.was_answered:
            return
        key, start = (call.agent, call.lineage.model), _start(call)
        before, old = self._latest.get(key, (None, []))
        self._latest[key] = call, start
        if before is None:
            return
        if not step.begins_thread and call.previous and call.previous is not before:
            old = _start(call.previous)
        breaks = self._breaks[call.agent]
        breaks.compared += 1
        is_unasked = call.lineage.cache_written == 0 and not cached  # this provider caches only on request
        pairs = zip(old, start, strict=False)
        changed = next((new for was, new in pairs if was.saved.digest != new.saved.digest), None)
        if changed is None or is_unasked or 2 * (cached or 0) >= tokens:
            return
        if self.run.may_parse(call):
            self._measure(breaks, old[changed.number :], start[changed.number :])
        new = [span for span in step.added if span not in start]
        history = size - sum(span.saved.size for span in (*start, *new))
        if (lost := (breaks.reusable + max(0, history)) * tokens // max(1, size)) >= SHORTEST_CACHED * MOSTLY:
            breaks.calls.append(call)
            breaks.tokens += (lost := min(lost, tokens - (cached or 0)))
            breaks.dollars += self._saving(call, tokens, lost)

    def _saving(self, call: Call, tokens: int, lost: int) -> float:
        """Tokens that were written to the cache in vain are the first that could have been read from it."""
        cached, written = call.lineage.cached or 0, call.lineage.cache_written or 0
        time = next((message.time for message in self.run.replies(call)), None)
        paid = price(call.lineage.model, TokenCounts(tokens, 0, cached, written), time)
        least = price(call.lineage.model, TokenCounts(tokens, 0, cached + lost, max(0, written - lost)), time)
        return paid - least if paid and least else 0

    def _measure(self, breaks: _Breaks, old: list[Span], new: list[Span]) -> None:
        was, now = ("\n".join(map(self.run.text, spans)) for spans in (old, new))
        at = shared_length(was, 0, now)
        known = set(sentences(was))
        breaks.reusable = sum(len(each) + 1 for each in sentences(now[at:]) if each in known)
        if not breaks.calls:
            line = now.rfind("\n", 0, at) + 1
            one, other = (quoted_around(text[line:].partition("\n")[0], at - line, 70) for text in (was, now))
            where = {"tool": "list of tools", "system": "system prompt"}.get(new[0].role, "first message")
            breaks.span, breaks.change = new[0].number, f"its {where} changes from {one} to {other}"

    def findings(self) -> Iterator[Finding]:
        for who, breaks in self._breaks.items():
            if len(calls := breaks.calls) >= max(FEWEST_BREAKS, MOSTLY * breaks.compared):
                detail = (
                    f"The start of {who}'s prompt changed on {len(calls):,} of {breaks.compared:,} later calls. "
                    f"At tick {calls[0].tick:,} {breaks.change}. About {breaks.tokens:,} tokens after that place were "
                    "paid for in full, and could have come from the cache."
                )
                if breaks.dollars >= LEAST_SAVING:
                    amount = f"{breaks.dollars:,.{2 if breaks.dollars >= 1 else 4}f}"
                    detail += f" That would have saved about ${amount} at list prices."
                found = self.finding(calls[0], breaks.span, detail)
                yield replace(found, ticks=(calls[0].tick, calls[-1].tick), noticed=calls[FEWEST_BREAKS - 1].tick)


def _start(call: Call) -> list[Span]:
    """The tools and the instructions."""
    spans = call.saved_spans
    count = sum(1 for _ in takewhile(lambda span: span.role in ("tool", "system"), spans))
    end = count + 1 + sum(1 for _ in takewhile(lambda span: span.joined, spans[count + 1 : count + 64]))
    count = end if sum(span.size for span in spans[count:end]) >= LONG_OPENING else count
    return [Span(call, number, span) for number, span in enumerate(spans[:count])]


@dataclass(slots=True)
class _Growth:
    first: Call  # that had the block twice
    span: int
    copies: int
    rises: int = 0
    noticed: int = 0


class ContextBloat(Check):
    kind = "context_bloat"
    advice = "Send the block once: replace the old copy when you add a new one, or keep it out of the stored history."

    def __init__(self, run: RunSoFar) -> None:
        super().__init__(run)
        self._counts: defaultdict[int | None, Counter[str]] = defaultdict(Counter)  # of each thread's latest request
        self._pieces: dict[int, list[str]] = {}
        self._growth: dict[tuple[str, str], _Growth] = {}

    def read(self, step: Step) -> None:
        call, counts = step.call, self._counts[step.call.thread]
        if step.begins_thread:
            counts.clear()
        for span in step.removed:
            counts.subtract(self._pieces.get(span.saved.digest, ()))
        last_in: dict[str, int] = {}
        for span in step.added:
            counts.update(pieces := self._pieces_of(span))
            last_in |= dict.fromkeys(pieces, span.number)
        block = [piece for piece in last_in if counts[piece] > 1]
        if sum(map(len, block)) < SHORTEST_BLOCK:
            return
        most = median_low(counts[piece] for piece in block)
        opening = next(piece for piece in block if counts[piece] == most)
        growth = self._growth.setdefault((call.agent, opening), _Growth(call, last_in[opening], most))
        if most > growth.copies:
            growth.copies, growth.rises = most, growth.rises + 1
            block = [piece for piece in block if counts[piece] >= FEWEST_COPIES]
            share = sum(len(piece) * (counts[piece] - 1) for piece in block) / max(1, sum(call.lineage.sizes))
            if share >= LEAST_SHARE and sum(map(len, block)) >= SHORTEST_BLOCK:
                self._report(call, growth, " ".join(block[:4]), min(1.0, share))

    def _pieces_of(self, span: Span) -> list[str]:
        """A model's own words are left out. A result counts only whole, since files and pages share many lines."""
        if (digest := span.saved.digest) not in self._pieces:
            message = self.run.message(span)
            if span.role == "tool" or (message and message.seq in self.run.said_by and span.role != "system"):
                pieces = []
            elif message and message.tool:
                is_long = span.is_whole and not message.failed and len(message.text) >= SHORTEST_RESULT
                pieces = [message.text] if is_long else []
            else:
                pieces = [each for each in sentences(self.run.text(span)) if len(each) >= SHORTEST_SENTENCE]
            self._pieces[digest] = pieces
        return self._pieces[digest]

    def _report(self, call: Call, growth: _Growth, sample: str, share: float) -> None:
        growth.noticed = growth.noticed or call.tick
        tokens = f", about {round(share * call.tokens[0]):,} tokens" if call.tokens[0] else ""
        detail = (
            f"A block is added to {call.agent}'s request again and again, from tick {growth.first.tick:,}: "
            f"{quoted(sample, 80)} At tick {call.tick:,} it is there {growth.copies:,} times, and the extra "
            f"copies are {share:.0%} of the request{tokens}."
        )
        found = self.finding(growth.first, growth.span, detail)
        self.found[call.agent] = replace(found, ticks=(growth.first.tick, call.tick), noticed=growth.noticed)

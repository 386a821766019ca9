"""Export to Markdown, for an issue or a wiki. Whatever markup a message holds is shown, not obeyed."""

import re
from collections.abc import Iterator

from jamroom.engine.core.events import Message
from jamroom.engine.log.log import Log
from jamroom.engine.text.code import fenced_blocks
from jamroom.rooms.export.wording import NO_STOP, facts, message_tags, outcome_of, ticks_of

_MARKUP = re.compile(r"[\\`*\[\]<>|~&$#]|(?<![^\W_])_|_(?![^\W_])|^[-+=:]|(?<=\d)[.)](?= |$)")
_LINE_END = re.compile(r"\r\n?|\n")
_LANGUAGE = re.compile(r"[\w+#-]*")


def export(log: Log) -> Iterator[tuple[int, str]]:
    yield 0, "".join(f"{paragraph}\n\n" for paragraph in _opening(log)) + "## Chat\n"
    for event in log.between(0, log.ticks):
        if type(event) is Message:
            yield event.tick, f"\n{_heading(event, log.chat_of(event.seq))}\n\n{_quoted(event)}\n"
        elif caption := event.caption():
            yield event.tick, f"\n*{_inline(caption)}*\n"


def _opening(log: Log) -> Iterator[str]:
    summary = log.summary
    yield f"# {_inline(summary.room) or 'A room'}"
    yield _inline(" · ".join(facts(log)))
    yield f"**{summary.stop.reason.title()}.** {_inline(summary.stop.detail)}" if summary.stop else NO_STOP
    if figures := {name: f"{value:.2f}" for name, value in summary.harmony.with_signal().items()}:
        if summary.harmony.signal:
            figures["score"] = f"{summary.harmony.score:+,}"
        yield "\n".join(f"| {' | '.join(row)} |" for row in (figures, ["--:"] * len(figures), figures.values()))
    if outcome := outcome_of(summary):
        for label, lines in outcome.items():
            items = (f"{'  ' * line.startswith(' ')}- {_inline(line)}" for line in lines)
            yield f"**{label.title()}**\n\n" + "\n".join(items)
    if summary.findings:
        yield "## Findings"
        yield "\n".join(
            f"- **{_inline(found.kind)}**, {ticks_of(found)}: {_inline(found.detail)} Try: {_inline(found.advice)}"
            for found in summary.findings
        )
    if (suspect := summary.suspect) and summary.went_wrong:
        yield "## Where it may have gone wrong"
        yield f"Look first at **{_inline(suspect.who)}**, tick {suspect.tick:,}: {_inline(suspect.why)}"


def _heading(message: Message, chat: int | None) -> str:
    author = f"**{_inline(message.author)}**" if message.author.strip() else "(no name)"
    return " · ".join([author, f"tick {message.tick}", *map(_inline, message_tags(message, chat))])


def _quoted(message: Message) -> str:
    text = "\n".join(_LINE_END.split(message.text))
    blocks = [_fenced(text)] if message.kind == "tool" else filter(None, _blocks(text))
    return "\n".join(f"> {line}" if line else ">" for line in ("\n\n".join(blocks) or "*(empty)*").split("\n"))


def _blocks(text: str) -> Iterator[str]:
    position = 0
    for start, end in (*fenced_blocks(text), (len(text), len(text))):
        for paragraph in re.split(r"\n\s*\n", text[position:start]):
            yield "\\\n".join(_indented(line) for line in paragraph.split("\n") if line.strip())
        if start < end:
            fence, *code = text[start:end].rstrip("\n").split("\n")
            closed = bool(code) and not code[-1].strip("`~ \t")
            yield _fenced("\n".join(code[:-1] if closed else code), fence.strip("`~ \t"))
        position = end


def _fenced(code: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    if not _LANGUAGE.fullmatch(language):
        language, code = "", f"{language}\n{code}"
    return f"{fence}{language}\n{code}\n{fence}"


def _indented(line: str) -> str:
    """Markdown drops leading spaces, or takes them for code."""
    line = line.expandtabs(4)
    return "&nbsp;" * (len(line) - len(line.lstrip())) + _inline(line)


def _inline(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))

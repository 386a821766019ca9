"""A message's text as HTML. Markdown is laid out, a tool's JSON is indented, and all of it is escaped."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from jamroom.engine.core.events import Message
from jamroom.engine.text.code import without_code
from jamroom.engine.text.markers import STYLED
from jamroom.engine.text.wording import well_formed

LONGEST_LAID_OUT = 100_000  # characters; a longer message is shown as it was written
DEEPEST = 6

_MARKDOWN = MarkdownIt("zero").enable(
    ["backticks", "blockquote", "code", "emphasis", "fence", "heading", "hr", "link", "list", "table"]
)  # not "newline", which strips indentation
_HAS_MARKDOWN = re.compile(r"`|\*\*|~~~|\]\(|^ {0,3}(?:#{1,6} |[-*+] |\d{1,3}[.)] |> |\|)", re.MULTILINE)
_WORD = re.compile(r"[^\W_]+")
_DIFF_OR_CITATION = re.compile(r"^(?:\+|@@ |--- \S|-(?:\t| {4})|>\d)", re.MULTILINE)
_JSON_START = re.compile(r"^(?:([\w.:-]{1,100})\()?(?=[\[{])", re.MULTILINE)


def laid_out(message: Message, mentions: Mapping[str, str]) -> Markup | None:
    """None if the message should be shown as written. `mentions` maps the text of each to its CSS classes."""
    text = message.text
    if len(text) > LONGEST_LAID_OUT:
        return None
    if message.kind == "tool":
        return escape(spread) if "\\n" in text and (spread := "".join(_with_json_indented(text))) != text else None
    if message.kind != "message" or not _HAS_MARKDOWN.search(text):
        return None
    tokens = _MARKDOWN.parse(text)
    if _DIFF_OR_CITATION.search(without_code(text)) or _has_unfenced_code(text, tokens):
        return None
    html = Markup("").join(_html(tokens, mentions))
    # Markdown drops some things, such as a table's extra cells, and the page must not.
    return None if Counter(_WORD.findall(text)) - Counter(_WORD.findall(html)) else html


def _has_unfenced_code(text: str, tokens: Sequence[Token]) -> bool:
    """Whether a line is indented for some other reason than being in a list."""
    lines = re.split(r"\r\n?|\n", text)
    return any(
        token.type == "code_block"
        or (token.type == "inline" and re.search(r"\n(?: {2}|\t)", token.content))
        or (token.type in ("paragraph_open", "heading_open") and not token.level and _is_indented(lines, token))
        for token in tokens
    )


def _is_indented(lines: list[str], block: Token) -> bool:
    """A message's first line is passed over, since many models begin with a space."""
    first, end = block.map or (0, 0)
    return any(line.startswith((" ", "\t")) for line in lines[max(1, first) : end])


def as_written(message: Message, mentions: Mapping[str, str]) -> Markup:
    is_speech = message.kind == "message" and len(message.text) <= LONGEST_LAID_OUT
    return _marked(message.text, mentions) if is_speech else escape(message.text)


def _marked(text: str, mentions: Mapping[str, str]) -> Markup:
    names = "|".join(map(re.escape, sorted(mentions, key=len, reverse=True))) or "(?!)"
    pieces, position = [], 0
    for sign in re.finditer(rf"(?<![A-Za-z0-9])(?P<mention>{names})(?![A-Za-z0-9])|{STYLED}", text):
        if sign["cited"]:
            element = Markup('<a class="cited" href="#m{0}" data-seq="{0}">{1}</a>').format(int(sign["cited"]), sign[0])
        else:
            element = Markup('<span class="{}">{}</span>').format(mentions.get(sign[0], sign.lastgroup), sign[0])
        pieces += [text[position : sign.start()], element]
        position = sign.end()
    return Markup("").join([*pieces, text[position:]])


def _html(tokens: Sequence[Token], mentions: Mapping[str, str]) -> Iterator[str]:
    """A plain string is text, and is escaped by whoever joins these."""
    address = ""
    for at, token in enumerate(tokens):
        match token.type:
            case "inline":
                yield from _html(token.children or (), mentions)
            case "text":
                yield _marked(token.content, mentions)
            case "code_inline":
                yield Markup("<code>{}</code>").format(token.content)
            case "fence":
                yield Markup('<pre title="{}"><code>{}</code></pre>').format(
                    token.info, token.content.removesuffix("\n")
                )
            case "link_open":  # it is not followed, since the page asks the network for nothing
                address = str(token.attrGet("href"))
            case "link_close":
                yield Markup(' <span class="dim">({})</span>').format(address)
            case "list_item_open" if token.info:
                yield Markup('<li value="{}">').format(token.info)
            case _ if token.tag in ("em", "strong") and _is_part_of_a_word(tokens, at):
                yield token.markup
            case _ if not token.hidden:
                tag = "h3" if token.type.startswith("heading") else token.tag
                yield Markup("</{}>" if token.nesting < 0 else "<{}>").format(tag)


def _is_part_of_a_word(tokens: Sequence[Token], at: int) -> bool:
    """As in `__init__.py` and `2*3*4`, whose marks must not vanish."""
    token = tokens[at]
    opening = next(n for n in range(at, -1, -1) if tokens[n].nesting > 0 and tokens[n].level == token.level)
    before = tokens[opening - 1].content[-1:] if opening else ""
    return token.markup.startswith("_") or (before.isascii() and before.isalnum())


def _with_json_indented(text: str) -> Iterator[str]:
    position = 0
    for opening in _JSON_START.finditer(text):
        if opening.start() < position:
            continue
        try:
            data, end = json.JSONDecoder().raw_decode(text, opening.end())
        except (ValueError, RecursionError):
            break  # so that no stretch is read twice
        yield text[position : opening.start()]
        yield "\n".join([opening[1], *_indented(_lines(data, DEEPEST))] if opening[1] else _lines(data, DEEPEST))
        position = end + (bool(opening[1]) and text.startswith(")", end))
    yield text[position:]


def _lines(data: object, depth: int) -> list[str]:
    if not (depth and data and isinstance(data, dict | list)):
        return well_formed(data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)).split("\n")
    lines: list[str] = []
    entries = ((f"{key}:", data[key]) for key in data) if isinstance(data, dict) else (("-", item) for item in data)
    for label, value in entries:
        own, label = _lines(value, depth - 1), well_formed(label)
        lines += [f"{label} {own[0]}"] if len(own) == 1 else [label, *_indented(own)]
    return lines


def _indented(lines: Iterable[str]) -> Iterator[str]:
    return (f"  {line}" for line in lines)

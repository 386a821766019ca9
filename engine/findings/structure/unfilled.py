"""A prompt goes out with a template's placeholder, or with None, where a value belongs."""

import re
from collections.abc import Iterator

from jamroom.engine.findings.structure.step import Check, RunSoFar, Step, quoted_around, sentences

_NAME = r"[A-Za-z_][\w.]{2,40}"
_PLACEHOLDER = re.compile(
    rf"(?<![\w/{{\\=\[])(?<!\]\()(?:\{{\{{ ?\$?{_NAME} ?\}}\}}|\$?\{{{_NAME}\}}|%\({_NAME}\)s)(?![/}}])"
)
_OBJECT = re.compile(r"\[object (?:Object|Promise)\]|<no value>|<[\w. <>]{3,80} at 0x[0-9a-f]{6,}>")
_NULL = r"(None|null|undefined|NaN|nil)\b(?! of\b| behavio| values?\b|-)"
_NEEDED = (
    r"(?i:name|customer|user|member|client|patient|guest|caller|id|email|date|today|time|question|task|query|goal|topic"
    r"|language|company|account|role|city|number|address|destination)"
)
_NULL_VALUES = re.compile(
    r"(?:\b(?:[Tt]heir|[Yy]our|[Hh]is|[Hh]er)|'s)(?: \w+){1,3} (?:is|are) (None|null|undefined)\b(?! of\b|, [A-Z])"
    r"|\b(?:for|to|with|at|in|from|about|of|on) (None)\b(?! of\b| is\b|(?:,| or| and|/) ?[A-Z])"
    r"|\b(?:for|to|with|at|in|from|about|on) (undefined)(?=[.,;]|$| (?:to|on|in|at|for|and)\b)"
    rf"|\b(?:Hello|Hi|Dear|named|called|helping|assisting|serving|[Yy]ou are|(?:talking|speaking) (?:to|with))"
    rf",? {_NULL}"
    rf"|\b{_NEEDED}(?: is|\**:\**) {_NULL}(?= *(?:[.,;(<]|and\b|$))"
    r"|(?:: |[$£€])(undefined|NaN)\b(?= *(?:[.,;]|$))"
)
_WORTH_READING = re.compile(r"[{%]|None|null|undefined|NaN|nil|\[object|<no value| at 0x")
_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]+`|<(code|examples?)>.*?(?:</\1>|\Z)", re.DOTALL)
_QUOTATION = re.compile(r"""(?<!\w)(?:"[^"\n]*"|'[^'\n]*'|“[^“”\n]*”)(?!\w)""")
_LOOKS_LIKE_CODE = re.compile(r"\w\(.*\)| ==? |=>|^(?:def|return|import|const|let|GET|POST|PUT|DELETE) |\":|\\\w")
_ABOUT_TEMPLATES = re.compile(
    r"(?i)placeholder|templat|merge (?:field|tag)|curly|braces|jinja|interpolat|f-string|mail.merge|\{\w+ \w+\}"
)
_SHOWS_A_FORM = re.compile(
    r"(?i)\b(?:format\w*|form|examples?|e\.g|such as|like|pattern|syntax|variables?|literal\w*|verbatim|exactly|tokens?"
    r"|replac\w+|substitut\w+|fill\w*|layout|structure|shape|as follows|untouched|unchanged|intact|as they are"
    r"|(?:reply|respond|answer|output) (?:with|as(?! \w+ as)))\b"
    r"|\b(?:this|these|following) (?:line|sentence|wording|greeting|message|heading)s?:|\b(?:with|as|say|write):$"
)
_ABOUT_NULL = re.compile(
    r"(?i)\b(?:if|when|unless|whether|return\w*|write|say|(?:reply|respond|answer)(?! in)|set|defaults?"
    r"|means?|python|values?"
    r"|optional|previous|prior|middle|pass|compar\w+|may be|can be)\b"
)
_A_PERSON_WRITES = re.compile(r"\b(?:I|[Mm]y|me|[Ww]e|[Oo]ur|[Ww]hy|[Ff]ix|[Tt]ranslate)\b|\?")
_WHOLE_VALUE = re.compile(rf"(?:[\w ]{{1,30}}: *)?{_PLACEHOLDER.pattern}")


class UnfilledPrompt(Check):
    kind = "unfilled_prompt"
    advice = "Fill in the template after its values have loaded, and make a missing value an error."

    def __init__(self, run: RunSoFar) -> None:
        super().__init__(run)
        self._seen: set[int] = set()

    def read(self, step: Step) -> None:
        call = step.call
        for span in step.added:
            if span.role not in ("system", "user") or span.saved.digest in self._seen or call.agent in self.found:
                continue
            self._seen.add(span.saved.digest)
            message = self.run.message(span)
            if message and (message.tool or message.seq in self.run.said_by):
                continue
            if gaps := list(unfilled_in(self.run.text(span), may_be_a_persons=span.role == "user")):
                (gap, sentence), where = gaps[0], "system prompt" if span.role == "system" else "request"
                others = [each for each in dict.fromkeys(each for each, _ in gaps) if each != gap][:3]
                detail = (
                    f"{call.agent}'s {where} at tick {call.tick:,} has {gap} where a value belongs: "
                    f"{quoted_around(sentence, sentence.find(gap))}"
                )
                self.report(call.agent, call, span.number, detail + f" It also has {', '.join(others)}." * bool(others))


def unfilled_in(text: str, may_be_a_persons: bool) -> Iterator[tuple[str, str]]:
    """Each gap, with its sentence. Code, examples and talk about templates have such things on purpose."""
    if not _WORTH_READING.search(text):
        return
    has_templates = bool(_ABOUT_TEMPLATES.search(text))
    is_typed = may_be_a_persons and bool(_A_PERSON_WRITES.search(text))
    in_a_form = False  # after a line such as "Answer in this format:"
    for paragraph in _CODE.sub(" ", text).split("\n\n"):
        shows_a_form = in_a_form
        for sentence in sentences(paragraph):
            is_an_example = shows_a_form or bool(_SHOWS_A_FORM.search(_PLACEHOLDER.sub(" ", sentence)))
            in_a_form = is_an_example and sentence.endswith(":")
            shows_a_form = shows_a_form or in_a_form
            if not _WORTH_READING.search(sentence) or _LOOKS_LIKE_CODE.search(sentence[:400]):
                continue
            prose = _QUOTATION.sub(lambda found: " " if " " in found[0] else found[0], sentence)
            if not (has_templates or is_an_example) and (not is_typed or _WHOLE_VALUE.fullmatch(prose)):
                yield from ((found[0], sentence) for found in _PLACEHOLDER.finditer(prose))
            if not (is_typed or shows_a_form or _ABOUT_NULL.search(prose)):
                yield from ((found[0], sentence) for found in _OBJECT.finditer(prose))
                yield from ((found[found.lastindex or 0], sentence) for found in _NULL_VALUES.finditer(prose))

"""Finding keys and passwords in text, so that they stay out of everything that is saved."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote

MASK = "[key hidden]"
SHORTEST = 4
SHORTEST_SURE = 12  # anything shorter that is all letters is a dummy key, such as EMPTY or ollama
MOST_LEARNED = 500  # the latest are kept; some programs sign each call afresh

Span = tuple[int, int]

# In a tool call's arguments the text is JSON, so a line break may be spelt \n, and a quote \".
_SHAPED = re.compile(
    r"""(?=[sprgxhnwtlyAeS-])(?:
      (?:(?<![A-Za-z0-9_-])|(?<=\\[nt]))(?:
          (?:sk-|xai-|pplx-|pypi-|glpat-|xox[a-z]-|xapp-|gsk_|hf_|r8_|npm_|gh[pousr]_|github_pat_|[sr]k_live_|[sr]k_test_
            |whsec_|tvly-|lsv2_|ya29\.|sbp_|shpat_|hvs\.)
          (?=[\w-]{0,40}[A-Z\d])[A-Za-z0-9_-]{20,}
        | (?:AKIA|ASIA)[A-Z0-9]{16}\b | AIza[A-Za-z0-9_-]{35} | SG\.[\w-]{22}\.[\w-]{43}
        | eyJ[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{10,}+
      )
    | -----BEGIN[A-Z\ ]{0,20}\ PRIVATE\ KEY[A-Z\ ]{0,6}-----
      (?:(?:[^-]|-(?!----)){0,20000}+-----END[A-Z\ ]{0,40}-----|(?:[\s\\rn]{1,4}[A-Za-z0-9+/=]{16,})++)
    )""",
    re.VERBOSE | re.ASCII,
)
_IN_URL = re.compile(r"""://[^\s:/@"']{0,100}:([^\s/"'\\]{1,200})@""")
# Places that hold a secret, each under a text that it must contain. Group 1 is the secret.
_PLACES = {
    "://": (
        r"://([\w-]{20,200})@",
        r"(?i)[?&](?:key|token|sig|signature|x-(?:amz|goog)-(?:signature|security-token))=([\w%.~+/=-]{12,})",
        r"(?:hooks\.slack\.com/services/\w+/\w+|discord(?:app)?\.com/api/webhooks/\d+)/([\w-]{20,})",
        r"/bot\d{6,}:([\w-]{30,})",
    ),
    "ookie": (r"(?i)\bcookie\\?[\"']?: ?[^\n]{0,200}?(?:session|sid|auth|token)\w{0,20}=([\w%.~+/=:-]{12,})",),
    "Token ": (r"(?i)authorization\W{1,8}Token ([\w.~+/=-]{8,})",),
    "curl": (r"curl[ \0][^\n]{0,300}?(?<=[ \0])(?:-u|--user)[ \0]\\?[\"']?[^\s:\0]{1,100}:([^\s\"'\\\0]{6,200})",),
    "mysql": (r"mysql\w{0,5}[ \0][^\n]{0,200}?(?<=[ \0])-p([^\s\"'\\\0]{6,200})",),
    "assword": (r"(?i)<password>([^\s<]{6,200})</", r"\blogin \S{1,100}(?:\s|\\n){1,9}password ([^\s\"\\]{6,200})"),
    "provided: ": (r"(?i)key provided: ([\w-]{12,})",),
    "auth": (r"\\?\"auth\\?\": ?\\?\"([A-Za-z0-9+/=]{16,})",),  # Docker's config.json
    "token": (r"\\?\"token\\?\": ?\\?\"([\w.~+/=-]{16,})",),
}
_REST_OF_LINE = re.compile(
    r"""[^\s"'`\\\0]{1,200}(?<![.,;)])(?=\r?\n|\\[rn]|"?$)"""
)  # in a .env file, any sign may be in it
_AFTER_SCHEME = re.compile(r"(?:Bearer|bearer|Basic)\ ([\w.~+/=-]{8,})", re.ASCII)
_ASSIGNED = re.compile(
    r"""(?=[kKtTsSpP])(?i:key|token|secret|passw(?:or)?d|pass(?:phrase)?|pwd)
        (?P<close>\\{0,3}["']|)(?P<sign>[ \t]{0,9}[:=][ \t]{0,9}|[ \0])
        (?:\\{0,3}(?P<quote>["'])(?P<quoted>[^\s"'\\\0]{4,2000})\\{0,3}(?P=quote)
        | (?P<bare>[^\s"'`\\\0&,;()\[\]{}<>]{4,2000}+)(?![(\[]))""",
    re.VERBOSE,
)
_PASSPHRASE = (  # a quoted password with spaces in it, and not a prompt such as "Enter your password"
    r"""(?i)pass(?:word|wd|phrase)(?:\\{0,3}["'])?[ \t]{0,9}[:=][ \t]{0,9}\\{0,3}(["'])"""
    r"""(?![^"'\n]{0,100}pass)([^\s"'\\\0]{1,100} [^\n"'\\\0]{1,100})\\{0,3}\1(?!\w)"""
)
_NAME_BEFORE = re.compile(r"(?:(?<=\\[nt])|(?<![\w\\-]))[\w-]*$", re.ASCII)
_PASSWORD_NAME = re.compile(r"(?i:passw(?:or)?d|passphrase)$|_(?:PASS|PWD)$|^Pwd$")
_KEY_NAME = re.compile(
    r"(?i:(?:api|access|admin|secret|private|account|master)[_-]?key|secret|authorization"
    r"|(?:access|auth|authorization|refresh|session|api|bot)[_-]?token)$|(?<![A-Z])(?:KEY|TOKEN|PAT)$|^--.*(?:key|token)$"
)
_ALWAYS_SECRET = re.compile(r"(?i)(?:API_?KEY|ACCESS_KEY|ADMIN_KEY|TOKEN|SECRET|SECRET_KEY|PASSWORD)$")  # of variables
_PUBLIC_NAME = re.compile(r"(?i)(?:public|publishable|primary|foreign|cache|sort|partition|page|idempotency)_")
_STAND_IN = re.compile(  # code, a path or an example, where a secret would be
    r"[<{\[=]|\$(?:[{(]|[A-Z_]+$)|%(?:[s(]|\w+%$)|\*+$|\.\.|[.~]/|/(?:[a-z]+|Users)/|[A-Za-z_]\w*(?:\.[a-z_]+)+$"
    r"|(?i:your|my[_-]?(?:pass|secret)|xxx|(?:change_?me|pass(?:word)?|secret|example|postgres|string|required|optional"
    r"|hidden|none|null|true|false)$)"
)


def is_secret(name: str, value: str, is_literal: bool = True) -> bool:
    """Whether this value of a variable, field or flag is a secret. One that is not literal may be code or prose."""
    if _STAND_IN.match(value) or _PUBLIC_NAME.search(name):
        return False
    if _PASSWORD_NAME.search(name):
        return len(value) >= 6 if is_literal else _looks_random(value)
    shortest = 8 if name.startswith("--") else 20
    return bool(_KEY_NAME.search(name)) and (_looks_random(value) or (is_literal and len(value) >= shortest))


def _looks_random(value: str) -> bool:
    return len(value) >= 8 and any(map(str.isdigit, value)) and any(map(str.isalpha, value))


def _recognised(text: str) -> Iterator[Span]:
    """Secrets that are known by their shape, or by the name that they are given."""
    yield from (found.span() for found in _SHAPED.finditer(text))
    yield from (found.span(1) for found in _IN_URL.finditer(text) if not _STAND_IN.match(found[1]))
    if "earer " in text or "Basic " in text:
        for found in _AFTER_SCHEME.finditer(text):
            in_header = "authorization" in text[max(0, found.start() - 20) : found.start()].lower()
            if not _STAND_IN.match(found[1]) and (in_header or _looks_random(found[1])):
                yield found.span(1)
    for pattern in (pattern for sign, patterns in _PLACES.items() if sign in text for pattern in patterns):
        found_here = re.finditer(pattern, text)
        yield from (found.span(1) for found in found_here if _looks_random(found[1]) and not _STAND_IN.match(found[1]))
    if "ass" in text or "ASS" in text:
        yield from (found.span(2) for found in re.finditer(_PASSPHRASE, text) if not _STAND_IN.match(found[2]))
    for found in _ASSIGNED.finditer(text):
        end, group = found.start("close"), "quoted" if found["quote"] else "bare"
        before = _NAME_BEFORE.search(text, max(0, end - 80), end)
        name, value = before[0] if before else "", found["quoted"] or found["bare"].rstrip(".")
        if group == "bare" and name.isupper() and found["sign"] == "=":
            value = rest[0] if (rest := _REST_OF_LINE.match(text, found.start(group))) else value
        is_flag, sign = name.startswith("--"), found["sign"]
        is_literal = group == "quoted" or sign == "\0" or (sign == "=" and (is_flag or name.isupper()))
        if (is_flag or sign not in (" ", "\0")) and is_secret(name, value, is_literal):
            yield found.start(group), found.start(group) + len(value)


def spellings(value: str) -> tuple[str, ...]:
    """A value as it is, in a URL, and inside JSON."""
    return value, quote(value, safe="", errors="replace"), value.replace("/", r"\/"), json.dumps(value)[1:-1]


class Secrets:
    """Masks the given keys, the secrets in the environment, and whatever else is recognisable as one.

    Programs inherit the environment, and may print any of it as they fail.
    """

    def __init__(self, keys: Iterable[str] = ()) -> None:
        found = [key for key in keys if _is_distinctive(key)]
        for name, value in os.environ.items():
            value = value.strip()
            named = is_secret(name.upper(), value) or (len(value) >= SHORTEST_SURE and _ALWAYS_SECRET.search(name))
            inside = [value] if named else [value[start:end] for start, end in _recognised(value)]
            found += [each for each in inside if len(each) >= 8 and _is_distinctive(each)]
        self._lasting = [spelt for key in found for spelt in set(spellings(key))]
        self._learned: list[str] = []
        self.known = self._lasting

    def learn(self, keys: Iterable[str]) -> list[str]:
        """Mask these from now on, wherever they appear. Returns the spellings that are new."""
        new = {spelt for key in keys if key not in self.known and _is_distinctive(key) for spelt in spellings(key)}
        if new:
            self._learned = [*self._learned, *new][-MOST_LEARNED:]
            self.known = self._lasting + self._learned
        return list(new)

    def spans(self, text: str) -> list[Span]:
        """Where the secrets are, in order. Those that overlap are joined."""
        found = list(_recognised(text))
        for key in self.known:
            if key in text:
                found += (each.span() for each in re.finditer(re.escape(key), text))
        joined: list[Span] = []
        for start, end in sorted(found):
            if joined and start < joined[-1][1]:
                joined[-1] = joined[-1][0], max(end, joined[-1][1])
            else:
                joined.append((start, end))
        return joined

    def found_in(self, text: str) -> bool:
        return any(end - start >= SHORTEST_SURE for start, end in self.spans(text))

    def hidden(self, text: str) -> str:
        edges = [0, *(edge for span in self.spans(text) for edge in span), len(text)]
        return MASK.join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))

    def hidden_so_far(self, text: str) -> str:
        """For a text that is still arriving, and so may end half way through a key."""
        text = self.hidden(text)
        begun = (size for key in self.known for size in range(SHORTEST, len(key)) if text.endswith(key[:size]))
        return text[: len(text) - max(begun, default=0)]


def _is_distinctive(key: str) -> bool:
    """Whether it can be masked wherever it appears, without hiding ordinary words and numbers."""
    return len(key) >= (SHORTEST_SURE if key.isalpha() else 8 if key.isdigit() else SHORTEST)

"""Where a program's calls would have gone, and the variables that send them to the proxy instead."""

import os
from urllib.request import getproxies, proxy_bypass

from yarl import URL

from jamroom.engine.core.errors import BadInput

LOOPBACK = "127.0.0.1"
OPENAI, ANTHROPIC = "v1", "anthropic"  # the proxy's path for each; some clients insist on a URL that ends in /v1
VARIABLES = {OPENAI: ("OPENAI_BASE_URL", "OPENAI_API_BASE"), ANTHROPIC: ("ANTHROPIC_BASE_URL",)}
DEFAULTS = {OPENAI: "https://api.openai.com/v1", ANTHROPIC: "https://api.anthropic.com"}


class Upstream:
    def __init__(self, family: str, given: str | None) -> None:
        variable = next((name for name in VARIABLES[family] if os.environ.get(name)), "")
        self.base = _checked(given or os.environ.get(variable) or DEFAULTS[family], "--upstream" if given else variable)
        self._path = self.base.raw_path.rstrip("/")
        if given and family == ANTHROPIC:  # its clients add /v1 themselves
            self._path = self._path.removesuffix("/v1")
        self.proxy = None if proxy_bypass(self.base.host or "") else getproxies().get(self.base.scheme)
        self.keys = [self.base.password or "", *(value for name, value in self.base.query.items() if is_secret(name))]

    def url(self, raw_tail: str, raw_query: str) -> URL:
        query = "&".join(filter(None, (self.base.raw_query_string, raw_query)))
        return URL(f"{self.base.origin()}{self._path}{raw_tail}{'?' if query else ''}{query}", encoded=True)


def is_secret(name: str) -> bool:
    """Of a header or a query parameter."""
    return any(word in name.lower() for word in ("key", "token", "secret", "auth", "sig", "code", "password"))


def variables_for(proxy: str) -> dict[str, str]:
    variables = {name: f"{proxy}/{family}" for family, names in VARIABLES.items() for name in names}
    if getproxies().keys() & {"http", "all"}:  # or the program would ask that proxy for ours
        exempt = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
        variables |= dict.fromkeys(("no_proxy", "NO_PROXY"), f"{exempt},{LOOPBACK}" if exempt else LOOPBACK)
    return variables


def _checked(text: str, source: str) -> URL:
    try:
        url = URL(text.strip())
    except ValueError:
        url = URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise BadInput(f"{source} is not an http or https URL, such as http://localhost:8080/v1.")
    return url

"""Where a program's calls would have gone and by what route, and the variables that send them to the proxy instead."""

import os
import ssl
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING
from urllib.request import getproxies, proxy_bypass

from yarl import URL

from jamroom.engine.core.errors import BadInput
from jamroom.engine.llm.providers import PROVIDERS, Provider
from jamroom.rooms.io.masking import names_a_key

if TYPE_CHECKING:
    from aiohttp import ClientSession

LOOPBACK = "127.0.0.1"
LONGEST_HEADER = 64 * 1024
IDLE_SECONDS = 4  # less than servers keep a connection open, so that none is used just as it closes
CERTIFICATE_VARIABLES = "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"  # OpenSSL reads SSL_CERT_FILE


class Upstream:
    """The server for the clients that read one variable. If that is not set, the provider's others stand in."""

    def __init__(self, provider: Provider, variable: str, given: str | None) -> None:
        self.provider, self.variable = provider, variable
        self._source = "" if given else next(filter(os.environ.get, (variable, *provider.variables)), "")
        self.base = _checked(
            given or os.environ.get(self._source) or provider.default_url, self._source or "--upstream"
        )
        self.keys = [self.base.password or "", *(value for name, value in self.base.query.items() if names_a_key(name))]
        self._proxy = _proxy_for(self.base)

    def url(self, raw_path: str, raw_query: str, has_authorization: bool) -> URL:
        path = self.provider.path(self.base.raw_path, raw_path, bool(self._source))
        query = "&".join(filter(None, (self.base.raw_query_string, raw_query)))
        url = URL(f"{self.base.origin()}{path}{'?' if query else ''}{query}", encoded=True)
        return url if has_authorization else url.with_user(self.base.user).with_password(self.base.password)

    @cached_property
    def session(self) -> "ClientSession":
        """It changes nothing in what passes through it. Use it on the proxy's thread."""
        from aiohttp import ClientSession, ClientTimeout, DummyCookieJar, TCPConnector  # a replay never needs it

        uses_tls = self.base.scheme == "https" or self._proxy.lower().startswith("https")
        trusted = _trusted_certificates() if uses_tls else True  # they are slow to load
        options = {"limit": 0, "keepalive_timeout": IDLE_SECONDS, "ssl": trusted}
        proxy: str | None = self._proxy
        if self._proxy.startswith("socks"):
            from aiohttp_socks import ProxyConnector

            connector: TCPConnector = ProxyConnector.from_url(self._proxy.replace("socks5h:", "socks5:"), **options)
            proxy = None
        else:
            connector = TCPConnector(**options)  # type: ignore[arg-type]
        return ClientSession(
            connector=connector, proxy=proxy or None, timeout=ClientTimeout(), cookie_jar=DummyCookieJar(),
            auto_decompress=False, max_field_size=LONGEST_HEADER,
            skip_auto_headers=("Accept", "Accept-Encoding", "User-Agent", "Content-Type"),
        )  # fmt: skip

    async def close(self) -> None:
        if "session" in vars(self):
            await self.session.close()


def find_upstreams(given: str | None) -> list[Upstream]:
    return [Upstream(provider, variable, given) for provider in PROVIDERS for variable in provider.variables]


def variables_for(address: str, upstreams: Sequence[Upstream]) -> dict[str, str]:
    variables = {each.variable: f"{address}/{each.variable.lower()}{each.provider.base_path}" for each in upstreams}
    exempt = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    if getproxies().keys() & {"http", "all"} and exempt != "*":  # or the program would ask that proxy for ours
        variables |= dict.fromkeys(("no_proxy", "NO_PROXY"), f"{exempt},{LOOPBACK}" if exempt else LOOPBACK)
    return variables


def _proxy_for(url: URL) -> str:
    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(f"{url.host}:{url.port}") or proxy_bypass(url.host or ""):
        return ""
    return proxy if "://" in proxy else f"http://{proxy}"


def _trusted_certificates() -> ssl.SSLContext | bool:
    """The system's, and those that the program's HTTP library would have added."""
    paths = {path for name in CERTIFICATE_VARIABLES if os.path.exists(path := os.environ.get(name, ""))}
    if not paths:
        return True
    context = ssl.create_default_context()
    for path in paths:
        context.load_verify_locations(*((None, path) if os.path.isdir(path) else (path, None)))
    return context


def _checked(text: str, source: str) -> URL:
    try:
        url = URL(text.strip())
    except ValueError:
        url = URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise BadInput(f"{source} is not an http or https URL, such as http://localhost:8080/v1.")
    return url

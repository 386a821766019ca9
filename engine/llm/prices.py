"""What a call costs at the list prices that come with `genai-prices`. Nothing is fetched."""

import re
from datetime import UTC, datetime
from functools import lru_cache

from jamroom.engine.llm.api import TokenCounts

_LOCAL_TAG = re.compile(r":([\d.x]+b|latest)\b", re.IGNORECASE)  # as in Ollama's deepseek-r1:7b, which nobody bills
_LAST_SECOND = 2**33  # a later time is damaged, and one in the first day of 1970 has no date
_PERIOD = 900  # seconds; a price changes only on a quarter of an hour
UNDATED = 1_798_718_400  # noon UTC on 31 December 2026, for a call with no time; the library would read the clock
_Counts = tuple[int, int, int, int]  # tokens not cached, read from the cache, written to it, and put out


def price(model: str, tokens: TokenCounts, time: float | None = None) -> float | None:
    """In US dollars, at the prices of `time`, or else of `UNDATED`. None if it is not known."""
    if not model or tokens.input is None or tokens.output is None or _LOCAL_TAG.search(model):
        return None
    cached, written = tokens.cached or 0, tokens.cache_written or 0
    counts = tokens.input - cached - written, cached, written, tokens.output
    if counts[0] < 0:
        return None
    start = int(time // _PERIOD * _PERIOD) if time and 86_400 < time < _LAST_SECOND else UNDATED
    if flat := _flat_rates(model, start):
        return round(flat[0] + sum(rate * count for rate, count in zip(flat[1:], counts, strict=True)), 12) or None
    return _listed(model, start, counts)[0] or None


@lru_cache(maxsize=256)
def _flat_rates(model: str, time: int) -> tuple[float, ...]:
    """The fee for a call, and then the price of one token of each kind, unless those depend on the request's size.

    The library is too slow to ask about each of a thousand calls.
    """
    fee, is_tiered = _listed(model, time, (0, 0, 0, 0))
    ones = (1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1)
    return () if is_tiered else (fee, *(_listed(model, time, one)[0] - fee for one in ones))


def _listed(model: str, time: int, counts: _Counts) -> tuple[float, bool]:
    """The price, or 0 for an unknown model, and whether a larger request pays other rates."""
    from genai_prices import Usage, calc_price  # it takes a third of a second to import
    from genai_prices.types import TieredPrices

    usage = Usage(
        input_tokens=sum(counts[:3]), cache_read_tokens=counts[1], cache_write_tokens=counts[2], output_tokens=counts[3]
    )
    when = datetime.fromtimestamp(time, UTC)
    try:  # "litellm" finds the provider from the name, which may have a prefix as in openai/gpt-4o
        priced = calc_price(usage, model.removeprefix("models/"), provider_id="litellm", genai_request_timestamp=when)
    except (LookupError, ValueError):
        return 0, False
    return float(priced.total_price), any(isinstance(rate, TieredPrices) for rate in vars(priced.model_price).values())

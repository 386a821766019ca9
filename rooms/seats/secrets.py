"""Keeping keys out of everything that is recorded or shown."""

import os
import re
from collections.abc import Iterable
from urllib.parse import quote

MASK = "[key hidden]"
SHORTEST = 4
SHORTEST_SURE = 12  # anything shorter that is all letters is a placeholder, such as EMPTY or ollama

_SECRET_NAME = re.compile(r"(?:API_?KEY|ACCESS_KEY|ADMIN_KEY|TOKEN|SECRET|SECRET_KEY|PASSWORD)$", re.IGNORECASE)


class Secrets:
    """The given keys, and the value of each environment variable that is named like a secret.

    Programs inherit the environment, and may print any of it as they fail.
    """

    def __init__(self, keys: Iterable[str] = ()) -> None:
        found = {key for key in keys if len(key) >= (SHORTEST_SURE if key.isalpha() else SHORTEST)}
        named = (value.strip() for name, value in os.environ.items() if _SECRET_NAME.search(name))
        found |= {value for value in named if len(value) >= SHORTEST_SURE}
        spellings = {spelt for key in found for spelt in (key, quote(key, safe="", errors="replace"))}
        self._keys = sorted(spellings | {key.replace("/", r"\/") for key in found}, key=len, reverse=True)

    def found_in(self, text: str) -> bool:
        return any(key in text for key in self._keys if len(key) >= SHORTEST_SURE)

    def hidden(self, text: str) -> str:
        for key in self._keys:
            text = text.replace(key, MASK)
        return text

    def hidden_so_far(self, text: str) -> str:
        """For a text that is not whole, and so may end half way through a key."""
        text = self.hidden(text)
        begun = (size for key in self._keys for size in range(SHORTEST, len(key)) if text.endswith(key[:size]))
        return text[: len(text) - max(begun, default=0)]

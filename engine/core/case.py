"""A row of a cases file, as the user's own code is given it."""

from typing import Any

from jamroom.engine.core.errors import nearest
from jamroom.engine.text.words import column_key


class CaseRow(dict[str, Any]):
    """It finds a column as a template does, so that `{{ top_bid }}` and `case["top_bid"]` both reach "Top Bid"."""

    def _column(self, name: object) -> str | None:
        if not isinstance(name, str):
            return None
        return next((column for column in self if column_key(column) == column_key(name)), None)

    def __missing__(self, name: str) -> Any:
        if (column := self._column(name)) is not None:
            return self[column]
        if not self:
            raise UnknownColumn(f"{name!r}: this room has no cases file")
        close = nearest(str(name), self)
        raise UnknownColumn(f"{name!r}. " + (f"Did you mean {close!r}?" if close else f"It has: {', '.join(self)}"))

    def __contains__(self, name: object) -> bool:
        return self._column(name) is not None

    def get(self, name: str, default: Any = None, /) -> Any:
        return self[name] if name in self else default  # noqa: SIM401


class UnknownColumn(KeyError):
    def __str__(self) -> str:
        return str(self.args[0])  # a KeyError would put the whole sentence in quotes

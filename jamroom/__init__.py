"""jamroom: a simulator and debugger for group chats of agents. Only the names in `__all__` are public."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jamroom.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        """They are loaded on first use, since every command imports this file and none needs them all."""
        public = import_module("jamroom.public")
        if name not in (*public.__all__, "__all__"):
            raise AttributeError(f"module 'jamroom' has no attribute {name!r}")
        return getattr(public, name)

    def __dir__() -> list[str]:
        return __getattr__("__all__")

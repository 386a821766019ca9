"""How one run differs from another. A room's fork, a recording's fork and a bench's arm are each a `Change`."""

from msgspec import Struct

from jamroom.engine.core.events import GENERAL
from jamroom.rooms.roomfile.loader import Options
from jamroom.rooms.roomfile.settings import as_typed


class Change(Struct, frozen=True, kw_only=True):
    tick: int = 0  # the last tick that is kept; a bench's arm keeps nothing
    say: str | None = None  # what the operator says next
    to: str | None = None  # the only agent who is told
    desk: str = GENERAL
    edit: str | None = None  # new words for the message at `tick`
    options: Options = Options()

    def flags(self) -> list[str]:
        """The command-line flags that make this change, all but `--at`."""
        options, desk = self.options, None if self.desk == GENERAL else self.desk
        flags = [
            ("--say", self.say), ("--to", self.to), ("--desk", desk), ("--edit", self.edit), ("--arm", options.arm),
            ("--ticks", options.ticks), ("--model", options.model), ("--base-url", options.base_url),
            *(("--set", f"{key}={as_typed(value)}") for key, value in options.settings.items()),
            ("--cases", options.cases), ("--case", options.case), ("--seed", options.seed),
        ]  # fmt: skip
        return [word for flag, value in flags if value is not None for word in (flag, str(value))]

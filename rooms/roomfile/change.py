"""How one run differs from another. A room's fork, a recording's fork and a bench's arm are each a `Change`."""

from msgspec import Struct

from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.events import GENERAL
from jamroom.engine.log.log import Log
from jamroom.rooms.roomfile.loader import Options
from jamroom.rooms.roomfile.settings import as_typed


class Change(Struct, frozen=True, kw_only=True):
    tick: int = 0  # the last tick that is kept; a bench's arm keeps nothing
    say: str | None = None  # what the operator says next
    to: str | None = None  # the only agent who is told, or whose messages are changed
    desk: str = GENERAL
    edit: str | None = None  # new words for the message at `tick`
    deliver: tuple[int, ...] = ()  # the numbers of messages to show to agents who lack them
    withhold: tuple[int, ...] = ()  # and of those to hide
    options: Options = Options()

    def check_messages(self, log: Log, last_tick: int) -> None:
        """Refuse to deliver or withhold a message that the log does not have by then."""
        if self.to and self.say is None and not (self.deliver or self.withhold):
            raise BadInput("--to needs --say, --deliver or --withhold: it names the agent that they apply to.")
        if both := set(self.deliver) & set(self.withhold):
            raise BadInput(f"message {min(both)} cannot be both delivered and withheld.")
        for seq in (*self.deliver, *self.withhold):
            if not 0 <= seq < len(log.messages):
                raise BadInput(f"there is no message {seq}: they are numbered from 0 to {len(log.messages) - 1}.")
            if (tick := log.messages[seq].tick) > last_tick:
                raise BadInput(f"message {seq} is said at tick {tick}, after the fork. Use --at {tick} or later.")

    def flags(self) -> list[str]:
        """The command-line flags that make this change, all but `--at`."""
        options, desk = self.options, None if self.desk == GENERAL else self.desk
        flags = [
            *(("--deliver", seq) for seq in self.deliver), *(("--withhold", seq) for seq in self.withhold),
            ("--say", self.say), ("--to", self.to), ("--desk", desk), ("--edit", self.edit), ("--arm", options.arm),
            ("--ticks", options.ticks), ("--model", options.model), ("--base-url", options.base_url),
            *(("--set", f"{key}={as_typed(value)}") for key, value in options.settings.items()),
            ("--cases", options.cases), ("--case", options.case), ("--seed", options.seed),
        ]  # fmt: skip
        return [word for flag, value in flags if value is not None for word in (flag, str(value))]

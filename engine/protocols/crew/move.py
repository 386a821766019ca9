"""What a simulated agent has decided to do, before it is put into words."""

from collections.abc import Sequence

from msgspec import Struct


class CrewMove(Struct, frozen=True):
    act: str  # which of the phrases to say; "" says nothing
    parts: Sequence[str] = ()
    whom: str = ""
    tool: str = ""
    path: str = ""
    others: Sequence[str] = ()  # the parts that `parts` must wait for, or that are still lacking
    acknowledges: bool = False
    concurs: bool = False

"""How the user has chosen to look at the room."""

from collections.abc import Container
from dataclasses import dataclass, field

MOST_PANES = 3


@dataclass
class Viewpoint:
    viewers: list[str | None] = field(default_factory=lambda: [None])  # one a pane; None is everyone
    pane: int = 0
    desk: str | None = None  # None is every desk
    chat: int | None = None  # of a recorded program; None is every chat
    opened: set[int] = field(default_factory=set)  # the sub-agents' threads that are not folded
    found_in: int | None = None  # the tick of the request in which the search last found its text
    only: str | None = None  # a speaker, or "@" and a target of mentions
    selected: int | None = None  # a message's number; None follows the newest
    search_text: str = ""
    whole_run: bool = False
    why: bool = False
    read_up_to: dict[str, int] = field(default_factory=dict)  # by desk

    @property
    def viewer(self) -> str | None:
        return self.viewers[self.pane]

    def viewers_among(self, names: Container[str]) -> list[str | None]:
        """A pane whose viewer is not there shows everyone."""
        return [viewer if viewer and viewer in names else None for viewer in self.viewers]

    def view_as(self, viewer: str | None) -> None:
        self.viewers[self.pane] = viewer

    def next_view(self, participants: list[str]) -> None:
        self.view_as(_after(self.viewer, [None, *participants]))

    def next_desk(self, desks: list[str]) -> None:
        self.desk = _after(self.desk, [None, *desks])

    def split(self, participants: list[str], most: int) -> None:
        """Add a pane with a view that is not yet showing; past the most that fit, go back to one."""
        unseen = [viewer for viewer in (None, *participants) if viewer not in self.viewers]
        if len(self.viewers) >= min(most, MOST_PANES) or not unseen:
            self.viewers = self.viewers[:1]
        else:
            self.viewers.append(unseen[0])
        self.pane = len(self.viewers) - 1


def _after(current: str | None, cycle: list[str | None]) -> str | None:
    return cycle[(cycle.index(current) + 1) % len(cycle)] if current in cycle else None

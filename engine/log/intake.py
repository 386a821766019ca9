"""Taking in a log's pages: the fold goes first, and the columns and the findings follow it."""

from jamroom.engine.core.events import DeskMove, SpecChanged, StageOpened
from jamroom.engine.findings.finding import Finding
from jamroom.engine.log.checkpoints import Checkpoints
from jamroom.engine.log.columns import Columns
from jamroom.engine.log.detector_runner import DetectorRunner
from jamroom.engine.log.header import Header
from jamroom.engine.log.incremental import IncrementalReader
from jamroom.engine.log.pages import Pages, page_of

MOST_WAITING_BEATS = 250_000  # about 100 MB, which the fold keeps until the findings have read them

_NEW_ROSTER = frozenset({SpecChanged, DeskMove, StageOpened})


class Intake:
    """A page is *folded* once the gauges have it, and *read* once the findings have it too."""

    def __init__(self, header: Header, pages: Pages, measured: bool) -> None:
        self.checkpoints = Checkpoints(header.room, pages, measured)
        self._pages, self._head = pages, self.checkpoints.head
        self._head.trail = []
        self._columns: IncrementalReader[Columns] | None = None
        self._inspection = IncrementalReader(DetectorRunner(self._head, header.is_a_channel)) if measured else None
        self._unread = 0  # of the folded pages
        self._standing: list[Finding] = []

    @property
    def folded_pages(self) -> int:
        return len(self.checkpoints)

    @property
    def read_pages(self) -> int:
        return self.folded_pages - self._unread

    def is_folded(self, tick: int) -> bool:
        return page_of(self._pages, tick) < self.folded_pages or not self._pages.first_ticks

    def begin_page(self) -> None:
        """For a log that is appended to."""
        self._inspect()  # while the words of the last page are still cached
        self.checkpoints.begin_page()

    def read_next_page(self) -> None:
        """For pages held elsewhere, which are read one by one instead of appended to."""
        if self._unread:
            self._unread -= 1
        else:
            self._fold_next_page()
        self._inspect()

    def should_hurry_to(self, tick: int) -> bool:
        """Whether only the fold can give the gauges of this tick, and it may go on ahead of the findings."""
        if self.is_folded(tick) or len(self._head.trail or ()) >= MOST_WAITING_BEATS:
            return False
        return bool(self._unread) or not self._head.has_local_gauges

    def hurry(self) -> bool:
        """Fold the next page, and leave its findings for `read_next_page`. Until that catches up, they stand still.

        False if it must catch up first. Detectors take the roster from the head, so that may not change under them.
        """
        if self._unread and not _NEW_ROSTER.isdisjoint(map(type, self._pages.page(self.folded_pages))):
            return False
        self._standing = self.findings()
        self._unread += 1
        self._fold_next_page()
        return True

    def columns(self) -> Columns:
        self._columns = self._columns or IncrementalReader(Columns())
        return self._columns.caught_up(self._pages, self.folded_pages)

    def findings(self) -> list[Finding]:
        if self._unread:  # some detectors would take the head for the end of what they have read
            return self._standing
        return inspection.findings() if (inspection := self._inspect()) else []

    def _fold_next_page(self) -> None:
        self.checkpoints.fold_next_page()
        self.columns()  # while the page is still decoded

    def _inspect(self) -> DetectorRunner | None:
        return self._inspection.caught_up(self._pages, self.read_pages) if self._inspection else None

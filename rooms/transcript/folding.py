"""The order in which the surveyed pages of a file are folded, and read for findings."""

from jamroom.engine.log.log import Log
from jamroom.rooms.transcript.paged import FORESEEN_PAGES, FilePages


class Folding:
    """The log foresees a few pages together, and then reads them one by one.

    But where the reader's place waits for the fold, that goes ahead by itself first.
    """

    def __init__(self) -> None:
        self._foreseen = 0  # the pages before this one are ready to be read

    def step(self, log: Log, pages: FilePages, place: int) -> bool:
        """False if all is read, or if more must be surveyed first."""
        ahead = min(len(pages.first_ticks), log.read_pages + FORESEEN_PAGES)
        if log.should_hurry_to(place):
            if log.folded_pages == pages.surveyed_pages:
                return False
            log.hurry()
        elif log.read_pages < self._foreseen:
            log.read_next_page()
        elif log.read_pages < ahead <= pages.surveyed_pages:
            log.foresee(event for number in range(log.read_pages, ahead) for event in pages.page(number))
            self._foreseen = ahead
        else:
            return False
        return True

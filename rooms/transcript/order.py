"""The order in which the surveyed pages of a file are folded, and read for findings."""

from jamroom.engine.log.intake import Intake
from jamroom.rooms.transcript.paged import FORESEEN_PAGES, FilePages


class ReadingOrder:
    """A few pages are foreseen together, and then read one by one.

    But where the reader's place waits for the fold, that goes ahead by itself first.
    """

    def __init__(self) -> None:
        self._foreseen = 0  # the pages before this one are ready to be read

    def step(self, intake: Intake, pages: FilePages, place: int) -> bool:
        """False if all is read, or if more must be surveyed first."""
        if intake.should_hurry_to(place):
            if intake.folded_pages == pages.surveyed_pages:
                return False
            if intake.hurry():
                return True
        ahead = min(len(pages.first_ticks), intake.read_pages + FORESEEN_PAGES)
        if intake.read_pages < self._foreseen:
            intake.read_next_page()
        elif intake.read_pages < ahead <= pages.surveyed_pages:
            intake.foresee(event for number in range(intake.read_pages, ahead) for event in pages.page(number))
            self._foreseen = ahead
        else:
            return False
        return True

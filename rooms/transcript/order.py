"""The order in which the surveyed pages of a file are folded, and read for findings."""

from jamroom.engine.log.intake import Intake
from jamroom.rooms.transcript.paged import FilePages


class ReadingOrder:
    """Where the reader's place waits for the fold, that goes ahead of the findings."""

    def step(self, intake: Intake, pages: FilePages, place: int) -> bool:
        """False if all is read, or if more must be surveyed first."""
        if intake.should_hurry_to(place):
            if intake.folded_pages == pages.surveyed_pages:
                return False
            if intake.hurry():
                return True
        if intake.read_pages >= pages.surveyed_pages:
            return False
        intake.read_next_page()
        return True

"""A list to choose from."""

from textual.widgets import OptionList

LIST_FROM = 24  # columns; Textual's list crashes in a few


class Choices(OptionList):
    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Textual's list crashes if it is paged while it has no room for a line."""
        return bool(self.scrollable_content_region) or not action.startswith("page_")

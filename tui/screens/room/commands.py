"""What every group of commands works on. A command is a method named by its id in `settings.keys`."""

from jamroom.tui.screens.room.display import Display
from jamroom.tui.session.scene import Scene

STILL_READING = "The file is still being read. Try again in a moment."


class Commands:
    def __init__(self, display: Display) -> None:
        self.display = display
        self.playback = display.playback
        self.viewpoint = display.viewpoint

    @property
    def scene(self) -> Scene:
        return self.display.scene

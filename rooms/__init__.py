"""The host: room files, the run loop, transcripts, live seats and experiments.

It may use files, processes and the network, and imports the engine. It has no terminal.
"""

from jamroom.rooms.plugins import connect

connect()  # here and not in `jamroom`, which pytest imports for the plugin on every run

"""Finding the cause of a bad outcome by experiment: what could be changed, and the search among those changes.

Nothing here runs a trial. `rooms/why` does that.
"""

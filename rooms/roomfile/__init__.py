"""Reading a room file into a checked definition. Of the host, it imports `files` and the checks of a seat."""

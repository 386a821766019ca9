"""Reading a room file into a checked definition."""

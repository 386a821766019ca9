"""The rules of a room. Pure: no files, clock, network or terminal."""

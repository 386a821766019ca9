"""What went wrong in a room, read from its log alone. One detector a file."""

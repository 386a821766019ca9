"""A room in stages, each played by its own protocol. A room with no stages is a room with one."""

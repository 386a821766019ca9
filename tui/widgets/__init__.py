"""The parts of the room screen."""

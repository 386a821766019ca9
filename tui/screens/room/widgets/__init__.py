"""The boxes and bars of the room screen. Each draws lines from a `Scene`, and changes nothing."""

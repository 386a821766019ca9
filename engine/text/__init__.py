"""Words, code spans, mentions, markers and stance. It knows nothing of rooms, and imports nothing outside itself."""

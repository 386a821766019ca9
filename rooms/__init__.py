"""The host: room files, the run loop, transcripts, live seats and experiments."""

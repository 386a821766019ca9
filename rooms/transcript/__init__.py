"""Transcripts on disk: writing ours, and opening any. Of the host, it imports `importers` and the reading of text."""

"""Transcripts of other frameworks. One format a file."""

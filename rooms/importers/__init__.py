"""Transcripts of other frameworks. `formats/` has one file for each, built on the helpers here.

An importer yields the entries in `records.py`, and `transcriber.py` turns those into events.
"""

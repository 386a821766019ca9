"""Transcripts of other frameworks. `formats/` has one file for each, built on the pieces here.

An importer yields records, and `transcriber` makes events of them. Of the host, it imports only the reading of text.
"""

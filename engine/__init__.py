"""The rules of a room. Pure: no files, clock, network or terminal.

Read `core/events.py`, `state.py`, `protocols/base.py` and `conductor.py`, in that order. docs/architecture.md lists the
folders.
"""

"""The rules of a room. Pure: no files, clock, network or terminal.

Read `events.py`, `state.py`, `protocol.py` and `conductor.py`, in that order. From the top down, imports go
`conductor` → `log` → `protocols` → `protocol` → `scoring` → `findings` → the other loose modules → `text`.
"""

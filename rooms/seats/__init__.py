"""Live seats: what answers for an agent when a model, a program, a Python function or a person plays it.

`seat.py` is the interface, and `seating.py` builds a room's seats and says what they need consent for.
"""

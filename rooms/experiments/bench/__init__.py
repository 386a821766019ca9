"""Experiments: many seeded rooms under several arms or settings, compared room by room.

It stands on top of the host, and may import any of it.
"""

"""Experiments: many seeded rooms under several arms or settings, compared room by room."""

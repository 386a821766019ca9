"""The types that every other folder shares: a room's definition, its events, its roster and a turn."""

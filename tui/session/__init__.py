"""Playback, pacing, search, breakpoints and the viewpoint. It imports `settings` and `text`, and no widget."""

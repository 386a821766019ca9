"""The room screen. `screen.py` owns a `Display`, which lays out the widgets, and four groups of commands.

Imports go `screen` → the commands → `display` → `panels` → `widgets`.
"""

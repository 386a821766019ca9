"""The log, and all that is read from it: pages, checkpoints, views, findings and the summary.

It may import anything in the engine but the conductor.
"""

"""The log, and all that is read from it: pages, checkpoints, views, findings and the summary."""

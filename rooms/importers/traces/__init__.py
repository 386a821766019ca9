"""Traces: spans, the calls of a model that they hold, and the runs that those make."""

"""The summary of a run, and the rules by which a bench scores it. It imports no protocol."""

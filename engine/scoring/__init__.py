"""How a run is summed up, and how runs are compared in a bench.

It imports the shared state and findings, and no protocol.
"""

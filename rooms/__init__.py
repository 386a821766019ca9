"""The host: room files, the run loop, transcripts, live seats and experiments.

It may use files, processes and the network, and imports the engine. It has no terminal.
"""

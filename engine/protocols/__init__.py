"""One folder a protocol, with its keys, rules, simulated agent and detectors.

A protocol imports neither the log nor another protocol.
"""

"""One folder a protocol, with its keys, rules, simulated agent and detectors.

A protocol imports the engine's loose modules, `findings`, `scoring` and `text`. It imports neither the log nor another
protocol.
"""

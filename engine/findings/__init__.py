"""Detectors, which find what went wrong in a room from its log alone.

These work in any protocol and import none. A detector that reads a protocol's markers is in that protocol's folder.
"""

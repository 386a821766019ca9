"""What went wrong in a room, read from its log alone. One detector a file.

These work in any protocol, and import none. A detector that reads a protocol's markers lives in that protocol's folder.
"""

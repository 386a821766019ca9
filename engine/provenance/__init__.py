"""From a program's model calls to a room: who is speaking, which line is whose, and what each was given.

`transcriber` is the way in. It imports the engine and the parsing of JSON, and touches no file or socket.
"""

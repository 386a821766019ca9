"""`jamroom why`: running the trials that the search in `engine/causes` asks for.

`investigation` is the entry point. A trial is a request sent again (`call`), a fork of a room (`room`), or a fork of a
recorded program (`program`). `experiment` says what the three have in common.
"""

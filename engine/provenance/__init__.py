"""Working out a room from a program's model calls: who called, which history each call carries on, and where each
stretch of a request came from.

`transcriber` is the entry point. For each call it asks `threads` for the call that this one follows, `matching` for
the messages in its request and `agents` for who made it. It saves the answers in events, which `log.calls` reads.
"""

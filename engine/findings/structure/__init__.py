"""Findings from the structure of a program's calls: what each request holds, and where that came from.

Each kind is a `Check`. It is given every call once, as a `Step`: what the request has gained and lost since the call
that it follows. So a run costs as much as its distinct text, however often that text is sent.
"""

"""A room with a question and facts: reading them in the talk, and what a simulated agent makes of them.

Any protocol may use it. It imports the spec, the roster, the turn, `harmony` and `text`.
"""

"""What passes between a program and its model: three APIs read as one form, and how their bodies are stored.

It imports only the events and the reading of text.
"""

"""Requests to a model and its replies, read into one form whatever the provider, and how their bodies are stored.

All that differs by provider is in that provider's module. To add one, subclass `Api` and list it in `request.APIS`.
"""

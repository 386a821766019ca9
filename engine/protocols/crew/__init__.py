"""Agents that build together in a shared workspace, each acting on a stale view of it."""

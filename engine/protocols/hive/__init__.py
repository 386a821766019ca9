"""Bounded deliberation: members vote with marker lines, and a topic wins at quorum."""

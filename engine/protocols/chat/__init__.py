"""The chat protocol: a message wakes one agent."""

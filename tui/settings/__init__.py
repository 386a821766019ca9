"""The keys, the themes, and what the user has chosen of them. It imports `text`."""

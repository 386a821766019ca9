"""Who can see which message, and why not."""

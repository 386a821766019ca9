"""Safe text, colours, prose and small charts, in Rich. It imports nothing else of the terminal, and no Textual."""

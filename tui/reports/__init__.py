"""What the commands print. It imports `text`, and no Textual."""

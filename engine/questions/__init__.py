"""A room with a question and facts: recognising them in messages, and how a simulated agent weighs them."""

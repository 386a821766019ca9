"""Recording a real program: a proxy between it and its models, and running it again from the record."""

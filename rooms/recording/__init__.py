"""Recording a real program through a proxy, and running it again from the recording. Start with `flow.py`."""

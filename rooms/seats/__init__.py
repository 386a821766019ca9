"""Live seats: models, programs, Python functions and people, one kind a file. Of the host, it imports `files`."""

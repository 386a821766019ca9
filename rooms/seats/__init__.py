"""Live seats: models, programs, Python functions and people. One kind a file."""

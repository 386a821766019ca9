"""Reading and writing files safely. It knows nothing of rooms."""

"""Reading and writing files safely, and keeping secrets out of them. It knows nothing of rooms."""

"""One file a format. Each imports the pieces in the folder above, and may build on another format."""

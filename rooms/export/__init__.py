"""A log in other forms, one format a file. Of the host, it imports `files` and the transcript codec."""

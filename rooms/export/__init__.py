"""A log in other forms. One format a file."""

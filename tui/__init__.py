"""The terminal: the command line, printed reports and the Textual app."""

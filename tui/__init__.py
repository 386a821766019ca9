"""The terminal: the command line, printed reports and the Textual app.

From the top down, imports go `cli` → `app` → `screens` → `widgets` → `reports` and `session` → `settings` → `text`.
"""

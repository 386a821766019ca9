"""The jam protocol: every voice votes on every tick."""

"""Small widgets that several screens use. They import `settings` and `text`."""

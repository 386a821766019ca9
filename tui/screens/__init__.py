"""Full screens and dialogs. They import all of the terminal but the app and the command line."""

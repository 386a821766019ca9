"""The commands; `main.py` lists them. They may import anything, and do so when they run, to keep start-up quick."""

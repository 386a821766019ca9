"""`python -m jamroom`."""

from jamroom.tui.cli.main import main

if __name__ == "__main__":
    main()

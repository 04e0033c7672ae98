"""The docks of the window, one to a file."""

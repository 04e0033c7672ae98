"""The window's state and what can be done with it, free of Qt."""

"""The window's state and the shared selection, free of Qt."""

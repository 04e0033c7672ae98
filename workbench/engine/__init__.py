"""Runs pipelines on data, for the window, the command line and Python alike."""

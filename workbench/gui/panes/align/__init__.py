"""The panes of the Align workspace."""

"""The views of the Align workspace."""

"""The table of samples: its columns, conditions on them, and what a part of it comes to."""

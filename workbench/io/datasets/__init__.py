"""Data sets and predictions, in every format that is read or written."""

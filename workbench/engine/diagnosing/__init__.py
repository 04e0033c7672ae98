"""The causes of errors, found by experiment, and the fixes that they suggest."""

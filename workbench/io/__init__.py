"""Files in, core data out, and back."""

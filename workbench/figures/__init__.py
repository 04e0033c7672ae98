"""What to draw, as plain data. Built off the GUI thread, then shown, exported or saved as numbers."""

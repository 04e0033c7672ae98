"""The evidence behind one reading, or behind the distance between two samples."""

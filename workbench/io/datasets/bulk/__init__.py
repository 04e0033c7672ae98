"""Sets whose samples lie together, in arrays, tables or files of series."""

"""Reading scanned pages with a pipeline, and how far to trust each reading."""

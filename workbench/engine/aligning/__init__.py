"""Two series, or a set of them, under an elastic measure, outside any pipeline."""

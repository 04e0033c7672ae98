"""Sets that have a file for each sample."""

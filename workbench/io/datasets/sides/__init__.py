"""Labels, other columns and predictions that come apart from their samples."""

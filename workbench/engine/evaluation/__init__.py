"""Scoring a pipeline honestly: what belongs together, the folds, and the experiment."""

"""From samples to decisions: features, gates and fitted classifiers."""

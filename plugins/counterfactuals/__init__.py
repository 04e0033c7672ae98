"""Counterfactuals: each suspects one kind of fault."""

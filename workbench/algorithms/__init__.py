"""Numerical routines that take and return arrays. Plugins may use everything here."""

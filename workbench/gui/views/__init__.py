"""Widgets that draw data and know nothing of the session."""

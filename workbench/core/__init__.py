"""Frozen data, parameters and the plugin protocols. Imports nothing else of the workbench."""

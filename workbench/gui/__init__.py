"""The window, and the only importer of Qt. Importing this package alone imports none."""

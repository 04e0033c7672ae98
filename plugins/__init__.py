"""The built-in plugins. They register through an entry point, as outside plugins do."""

"""Arrays in, arrays out. Plugins may use everything here."""

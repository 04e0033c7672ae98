"""From a page to its glyphs. Where it needs a classifier, it is handed a function."""

"""The preview of a data set: what was understood, and the means to correct it."""

"""Picture files and PDFs as arrays of pixels."""

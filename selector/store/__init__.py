"""The run folder: write, read, format version."""

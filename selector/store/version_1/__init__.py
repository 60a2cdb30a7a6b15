"""Reads run folders of format version 1, in memory. Nothing on disk changes."""

"""One file for each format. Each has `SUFFIXES`, and `read(file: TableFile)`, which yields tables in batches."""

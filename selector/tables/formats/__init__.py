"""One file for each format. Each has:

NAME      what such a file is called in messages
SUFFIXES  its usual endings
START     a pattern for its first bytes, or None
IS_TEXT   whether its ending alone is enough to go by
read      takes a `TableFile`, and yields tables in batches
"""

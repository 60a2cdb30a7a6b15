"""The stored model: its decisions, its evaluation on new rows, and drift."""

"""YAML in, a validated and frozen config out."""

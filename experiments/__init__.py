"""Benchmarks and studies. Each is one command: python -m experiments.NAME."""

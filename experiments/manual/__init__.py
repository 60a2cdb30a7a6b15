"""Rewrites the manual's shown output, pictures and reference tables: python -m experiments.manual [PAGE...]"""

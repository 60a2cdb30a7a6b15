"""Estimators that have no portable form, as skops archives."""

"""Results in words, tables and charts. Computes no statistic."""

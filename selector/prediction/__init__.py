"""The final model: predict, evaluate, explain."""

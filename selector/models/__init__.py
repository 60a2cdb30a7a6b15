"""The model catalogue, and how one model is encoded for, fitted and scored."""

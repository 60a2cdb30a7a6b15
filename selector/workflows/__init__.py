"""One short function for each thing that users do, over the parts below."""

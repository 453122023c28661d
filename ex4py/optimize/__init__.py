"""Ways to go downhill, for any function: no printing, no files."""

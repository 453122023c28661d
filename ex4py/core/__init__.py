"""The mathematics, on plain arrays: no printing, no files. Start with backprop.py."""

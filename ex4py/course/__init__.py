"""The assignment's functions, under its names: each checks its arguments and calls the core."""

"""Find Octave, and run it."""

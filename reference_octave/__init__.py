"""The exercise in plain Octave, shipped as `ex4py.reference_octave`."""

"""The digits, shipped as `ex4py.data`."""

"""From a file, a notebook, a folder or live functions to a `Program` that can be called."""

"""`Network`, and its training."""

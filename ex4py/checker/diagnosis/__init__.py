"""Say what is wrong with a result: which mistake, and on which line."""

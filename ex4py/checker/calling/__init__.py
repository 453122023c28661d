"""Find which function does a task, and how to call it. Numbers decide; names order the trials."""

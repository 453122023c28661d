"""Mark a whole class: who handed in what, a check of each alone, and the marks and pages."""

"""The course's digits, and pictures of handwriting."""

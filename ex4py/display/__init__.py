"""How results look: as text for a terminal, and as HTML for a notebook or a page."""

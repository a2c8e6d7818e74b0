"""One finder for each kind of place where a field can stand. `fields.py` ranks them."""

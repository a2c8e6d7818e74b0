"""Dates: `reading` finds one in a line, and `kind` compares them."""

"""Items: one whole, one in windows, and many in a listing or a search."""

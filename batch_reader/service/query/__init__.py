"""Parsing a query. It knows names and literals, and nothing of what a batch holds."""

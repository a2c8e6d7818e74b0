"""Parsing a query: names, conditions and aggregates. Nothing here reads the database."""

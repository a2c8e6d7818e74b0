"""Putting a question to a model about each report, and remembering what it said."""

"""Which errors and unmet criteria are one cause."""

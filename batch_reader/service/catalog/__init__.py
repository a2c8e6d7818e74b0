"""Batches and their owners: finding and listing them."""

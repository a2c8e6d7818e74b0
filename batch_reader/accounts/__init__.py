"""Signing in to the ready-made site with a DeerFlow account. The host's tables are only read."""

"""A read-only mirror of DeerFlow's batch tables."""

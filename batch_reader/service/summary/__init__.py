"""A whole batch at a glance: its counts, its progress, and what its reports hold."""

"""A whole batch at a glance: its counts, the causes of what went wrong, and its progress."""

"""A batch as a table: its columns, a validated query, and the rows or groups that answer it."""

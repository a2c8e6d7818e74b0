"""The database engine for a SQLite host."""

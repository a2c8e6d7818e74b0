"""The columns, and for each kind of value how it compares, sorts and groups."""

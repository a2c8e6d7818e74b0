"""A batch's cells: reading its reports once, deciding each field, and discovering the names."""

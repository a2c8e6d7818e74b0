"""Asking the database for a table's columns. Later hosts add some, and a role may lack a grant."""

from django.db import connections

# Unlike information_schema, these also list the columns that the role may not read.
_COLUMNS = {
    "sqlite": "SELECT name, true FROM pragma_table_info(%s)",
    "postgresql": "SELECT attname, has_column_privilege(attrelid, attnum, 'SELECT') "
    "FROM pg_attribute WHERE attrelid = to_regclass(%s) AND attnum > 0",
}


def readable_columns(database: str, table: str) -> dict[str, bool]:
    """Says for each of the table's columns whether the role may read it."""
    connection = connections[database]
    with connection.cursor() as cursor:
        cursor.execute(_COLUMNS[connection.vendor], [table])
        return dict(cursor.fetchall())

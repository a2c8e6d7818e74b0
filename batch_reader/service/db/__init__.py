"""How a read reaches the database: its call, its turn, its connection, and the scan."""

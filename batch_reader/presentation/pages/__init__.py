"""What the owners' pages and the admin show. Both render it with the same templates."""

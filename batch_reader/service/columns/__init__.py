"""The built-in columns, and how they are worked out from what SQL selects."""

"""Running a query: matching, order, groups, notes, pages and exports."""

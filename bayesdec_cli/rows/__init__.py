"""A decision for every row of a table."""

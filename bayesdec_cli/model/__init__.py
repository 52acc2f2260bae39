"""What a problem is: frozen types, distributions and formulas. Knows no files."""

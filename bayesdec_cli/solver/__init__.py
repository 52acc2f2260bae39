"""Problems in, results out. Knows no files and no terminal."""

"""From text to a tree of located values, and the one reader of data tables."""

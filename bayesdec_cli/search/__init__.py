"""Problems whose belief is over a position on a map."""

"""Problems whose belief is over numbers."""

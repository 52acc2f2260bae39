"""Problems whose belief is over named states."""

"""Decision trees, with events whose probabilities follow Bayes' rule along each path."""

"""Bayes' rule and expected loss, and what every problem and every result has."""

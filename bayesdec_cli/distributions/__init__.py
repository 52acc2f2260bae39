"""Beliefs about numbers: the families, their mixtures, and their summaries."""

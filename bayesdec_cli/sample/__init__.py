"""Weighted points that stand for a belief, and how far an average over them can be trusted."""

"""Sums over weighted points at every point of a grid, with no table of points by grid points."""

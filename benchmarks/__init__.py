"""Whole-process timings, each a ratio to a rival on the same machine in the same run."""

"""From results to sentences, tables and plots."""

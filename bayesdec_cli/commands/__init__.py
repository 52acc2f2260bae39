"""The command line, which is a thin layer over the API."""

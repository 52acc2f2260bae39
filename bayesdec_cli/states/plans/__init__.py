"""States problems with tests to choose among."""

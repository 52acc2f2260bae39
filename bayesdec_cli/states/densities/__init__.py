"""States problems whose observation is a number or a point."""

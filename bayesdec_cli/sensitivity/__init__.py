"""When the answer would change, for any kind of problem."""

"""Reading a sampler's draws, from files and from data frames."""

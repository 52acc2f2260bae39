"""Reports and plots, and the formats that they are written in."""

"""`value`: what it would be worth to know more before deciding."""

"""Panels, and the two ways of drawing them: in characters, and with matplotlib."""

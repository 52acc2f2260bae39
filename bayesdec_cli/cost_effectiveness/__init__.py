"""Costs against effects, for any kind of problem whose actions are linear in a price of effect."""

"""When the answer would change, for any kind of problem.

A package called `sensitivity` would, once imported, hide the function of that name.
"""

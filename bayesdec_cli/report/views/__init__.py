"""One module for each kind of result.

`report(result)` yields the answer and then the blocks behind it; `sheet(result)` gives the main
table for CSV.
"""

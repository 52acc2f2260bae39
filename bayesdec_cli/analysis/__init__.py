"""What solves a problem many times: policies, sensitivity, and rows of data."""

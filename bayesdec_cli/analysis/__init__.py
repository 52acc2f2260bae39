"""What is built on solving: policies, sensitivity, rows of data and checks."""

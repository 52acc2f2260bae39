"""The one matrix product, with no checks."""

import numpy as np

prior, likelihood, loss = (np.load(f"{name}.npy") for name in ("prior", "likelihood", "loss"))
print((likelihood @ (loss * prior).T).min(axis=1).sum())

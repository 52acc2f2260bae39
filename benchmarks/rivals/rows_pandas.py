import sys

import numpy as np
import pandas as pd

LOSS = {"feed": [0, 1, 9], "walk": [2, 0, 7], "flee": [5, 6, 0], "wait": [2.5, 2.5, 2.5]}

rows = pd.read_csv("rows.csv")
belief = rows[["cat", "dog", "fox"]].to_numpy()
losses = (belief / belief.sum(axis=1, keepdims=True)) @ np.array(list(LOSS.values())).T
rows["action"] = np.array(list(LOSS))[losses.round(12).argmin(axis=1)]
rows["expected_loss"] = losses.min(axis=1)
rows.to_csv(sys.stdout, index=False)

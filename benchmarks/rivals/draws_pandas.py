import json

import numpy as np
import pandas as pd

draws = pd.read_csv("draws.csv")
utility = np.array([20000 * draws[f"effect{i}"] - draws[f"cost{i}"] for i in range(5)])
mean = utility.mean(axis=1)
regret = utility.max(axis=0).mean() - mean
figures = {
    "expected_utility": mean.tolist(),
    "probability_best": (np.bincount(utility.argmax(axis=0)) / len(draws)).tolist(),
    "standard_error": (utility.std(axis=1) / len(draws) ** 0.5).tolist(),
    "regret": regret.tolist(),
    "evpi": regret.min(),
}
print(json.dumps(figures))

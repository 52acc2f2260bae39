import json

import numpy as np
import pandas as pd
from scipy import stats

users = pd.read_csv("users.csv", usecols=["variant", "bought"])
groups = users.groupby("variant")["bought"].agg(["sum", "count"])
rng = np.random.default_rng(0)
keep, ship = (
    stats.beta(1 + sales, 1 + visitors - sales).rvs(1_000_000, random_state=rng)
    for sales, visitors in groups.to_numpy()
)
evpi = np.maximum(keep, ship).mean() - max(keep.mean(), ship.mean())
print(json.dumps({"probability_best": (ship > keep).mean(), "evpi": evpi}))

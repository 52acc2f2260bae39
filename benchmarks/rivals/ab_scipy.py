import json

import numpy as np
from scipy import stats

rng = np.random.default_rng(0)
keep = stats.beta(121, 2281).rvs(1_000_000, random_state=rng)
ship = stats.beta(142, 2240).rvs(1_000_000, random_state=rng) - 0.002
evpi = np.maximum(keep, ship).mean() - max(keep.mean(), ship.mean())
print(json.dumps({"probability_best": (ship > keep).mean(), "evpi": evpi}))

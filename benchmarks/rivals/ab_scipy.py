import json
import sys

import numpy as np
from scipy import stats

rng = np.random.default_rng(0)
arms = [stats.beta(121 + 7 * i, 2281 - 7 * i) for i in range(int(sys.argv[1]))]
utility = np.array([arm.rvs(1_000_000, random_state=rng) for arm in arms])
utility[1:] -= 0.002
best = utility.max(axis=0)
evpi = best.mean() - utility.mean(axis=1).max()
print(json.dumps({"probability_best": (utility == best).mean(axis=1).tolist(), "evpi": evpi}))

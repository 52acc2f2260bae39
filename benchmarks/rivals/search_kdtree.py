import sys

import numpy as np
import polars as pl
from scipy.spatial import cKDTree

tree = cKDTree(pl.read_parquet("draws.parquet").to_numpy())
grid = np.stack(np.meshgrid(np.arange(1, 1001), np.arange(1, 501)), axis=-1).reshape(-1, 2)
counts = tree.query_ball_point(grid, 80, p=float(sys.argv[1]), return_length=True, workers=2)
np.save("counts.npy", counts)

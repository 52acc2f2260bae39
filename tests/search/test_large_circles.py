"""A wide circle is counted as a square and four caps, whose seams must not show."""

import numpy as np
import pytest

import bayesdec_cli as bayesdec


@pytest.mark.parametrize("radius", [25, 29.3, 20 * 2**0.5, 50])
@pytest.mark.parametrize("digits", [0, 6])
def test_a_wide_circle_matches_brute_force(radius, digits, tmp_path):
    rng = np.random.default_rng(digits)
    draws = rng.uniform(-20, 90, (200, 2)).round(digits)
    np.savetxt(tmp_path / "draws.csv", draws, "%.6f", ",", header="x,y", comments="")
    problem = {
        "map": {"x": {"from": 0, "to": 70}, "y": {"from": 0, "to": 60, "step": 0.5}},
        "location": {"draws": str(tmp_path / "draws.csv")},
        "loss": {"miss": {"radius": radius}},
    }
    x, y = np.meshgrid(np.arange(71), np.arange(121) / 2)
    distances = np.hypot(x[..., None] - draws[:, 0], y[..., None] - draws[:, 1])
    missed = (distances > radius + 1e-11).mean(axis=-1)
    found = bayesdec.solve(bayesdec.load(problem))
    np.testing.assert_allclose(found.grid.values, missed, atol=1e-12)

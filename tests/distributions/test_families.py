"""What a family declares is what a file gives it, and what it writes back."""

import pytest

from bayesdec_cli.distributions.counts import Binomial, Poisson
from bayesdec_cli.distributions.families import Exponential, Gamma, Normal, StudentT, Uniform


@pytest.mark.parametrize(
    ("distribution", "spelling", "notation"),
    [
        (Normal(1, 3), (), {"normal": {"mean": 1, "sd": 3}}),
        (Normal(1, 3), ("mean", "variance"), {"normal": {"mean": 1, "variance": 9}}),
        (Gamma(2, 4), ("shape", "scale"), {"gamma": {"shape": 2, "scale": 0.25}}),
        (Exponential(4), (), {"exponential": {"rate": 4}}),
        (StudentT(1, 5, 2), (), {"student-t": {"df": 1, "mean": 5, "scale": 2}}),
        (Uniform(2, 7), (), {"uniform": {"from": 2, "to": 7}}),
        (Poisson(3), (), {"poisson": {"mean": 3}}),
        (Binomial(9, 0.5), (), {"binomial": {"trials": 9, "p": 0.5}}),
    ],
)
def test_notation_follows_the_spelling_of_the_file(distribution, spelling, notation):
    distribution.spelling = spelling
    assert distribution.notation == notation


def test_alternative_parameters_are_grouped():
    assert Gamma.keys() == ("shape", ("rate", "scale"))

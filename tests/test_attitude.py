"""Risk attitude, against every strategy weighed in long decimals, and against closed forms."""

import math
import pickle
from decimal import Decimal, localcontext
from itertools import product

import numpy as np
import pytest
from pytest import approx
from scipy import integrate, optimize, stats

from bayesdec_cli import BayesdecError, decide, load, risk, sensitivity, solve

PARTY = {
    "prior": {"sun": 0.4, "rain": 0.6},
    "payoff": {"outdoors": [100, 0], "porch": [90, 20], "indoors": [40, 50]},
}
FORECAST = {"sunny": [0.8, 0.2], "rainy": [0.2, 0.8]}


def exponential(tolerance):
    r, sign = Decimal(tolerance), 1 if tolerance > 0 else -1
    return (
        {"risk_tolerance": tolerance},
        lambda x: -sign * (-x / r).exp(),
        lambda u: -r * (-sign * u).ln(),
    )


LOGARITHM = {"utility_function": "log(250 + x)"}, lambda x: (250 + x).ln(), lambda u: u.exp() - 250
ATTITUDES = [*map(exponential, (40, -25, 0.01, -0.01, 1e12)), LOGARITHM]


def strategies(payoffs, tests):
    """Each as the gamble that it makes in every state: a list of (chance, total payoff)."""
    found = [[[(Decimal(1), Decimal(x))] for x in row] for row in payoffs]
    for index, (cost, likelihood) in enumerate(tests):
        later = strategies(payoffs, tests[:index] + tests[index + 1 :])
        for choices in product(later, repeat=len(likelihood)):
            pairs = list(zip(likelihood, choices, strict=True))
            found.append(
                [
                    [(Decimal(row[s]) * p, x - Decimal(cost)) for row, c in pairs for p, x in c[s]]
                    for s in range(len(payoffs[0]))
                ]
            )
    return found


def best_of(found, prior, u, inverse, price=0):
    with localcontext(prec=40):
        totals = {x for each in found for gamble in each for _, x in gamble}
        utility = {x: u(x - Decimal(price)) for x in totals}
        means = (
            sum(Decimal(w) * p * utility[x] for w, g in zip(prior, each, strict=True) for p, x in g)
            for each in found
        )
        return float(inverse(max(means)))


def random_problem(seed):
    """Probabilities are in sixteenths, so that they sum to exactly 1."""
    rng = np.random.default_rng(seed)
    payoffs = (rng.integers(-20, 20, (2, 3)) + np.array([[60, -60, 0], [-20, 40, 0]])).tolist()
    chances = rng.integers(0, 17, (2, 3)) / 16
    tests = [(int(rng.integers(0, 4)), [row.tolist(), (1 - row).tolist()]) for row in chances]
    prior = ((1 + rng.multinomial(13, [1 / 3] * 3)) / 16).tolist()
    return prior, payoffs, tests


def table(likelihood):
    return dict(zip(("yes", "no"), likelihood, strict=True))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("keys", "u", "inverse"), ATTITUDES)
def test_a_plan_is_the_best_of_all_strategies(seed, keys, u, inverse):
    prior, payoffs, tests = random_problem(seed)
    repeated = seed % 2
    tests = [tests[0]] * 2 if repeated else tests
    specs = [{"cost": c, "likelihood": table(rows), "repeat": 1 + repeated} for c, rows in tests]
    problem = keys | {"prior": prior, "payoff": dict(zip("ab", payoffs, strict=True))}
    found = solve(problem | {"tests": dict(zip("st", specs[: 2 - repeated], strict=False))})
    best = best_of(strategies(payoffs, tests), prior, u, inverse)
    assert found.bayes_certain_equivalent == approx(best, abs=1e-8)
    assert max(found.alternatives.values()) == approx(best, abs=1e-8)

    now = best_of(strategies(payoffs, []), prior, u, inverse)
    one_test = strategies(payoffs, [(0, tests[0][1])])
    perfect = strategies([np.max(payoffs, axis=0).tolist()], [])
    for informed, price in ((one_test, found.tests["s"].evsi), (perfect, found.evpi)):
        assert best_of(informed, prior, u, inverse, price) == approx(now, abs=1e-8)

    free = solve(problem | {"likelihood": table(tests[0][1])})
    assert free.bayes_certain_equivalent == approx(best_of(one_test, prior, u, inverse), abs=1e-8)
    assert free.evsi == approx(found.tests["s"].evsi, abs=1e-8)


def test_every_rule_is_scored_by_its_certain_equivalent():
    keys, u, inverse = LOGARITHM
    rules = strategies(list(PARTY["payoff"].values()), [(0, list(FORECAST.values()))])[3:]
    found = risk(PARTY | keys | {"likelihood": FORECAST}, "all").policies
    expected = [best_of([rule], [0.4, 0.6], u, inverse) for rule in rules]
    assert [score.bayes_certain_equivalent for score in found] == approx(expected)


@pytest.mark.parametrize("tolerance", [1, 1e-20, 1e-310])
def test_a_shared_worst_case_does_not_hide_the_better_action(tolerance):
    payoff = {"a": [-5000, 900], "b": [-5000, 901]}
    found = solve({"risk_tolerance": tolerance, "prior": [0.5, 0.5], "payoff": payoff})
    assert (found.action, found.ties) == ("b", [])
    assert found.bayes_certain_equivalent == approx(-5000 + tolerance * math.log(2))


def test_what_is_sunk_still_counts_in_the_utility():
    tests = {"detector": {"cost": 20, "likelihood": FORECAST}}
    problem = PARTY | {"tests": tests, "utility_function": "log(25 + x)"}
    found = solve(problem, observed="detector=sunny")
    assert found.certain_equivalent["porch"] == approx(95 ** (8 / 11) * 25 ** (3 / 11) - 5)


def test_a_price_that_cannot_be_paid_is_not():
    problem = {"prior": [0.25, 0.25, 0.5], "utility_function": "sqrt(x)"}
    payoff = {"a": [100, 0, 1], "b": [0, 100, 1]}
    assert solve(problem | {"payoff": payoff}).evpi == approx(1)


@pytest.mark.parametrize(
    ("keys", "u"),
    [
        ({"risk_tolerance": 30}, lambda x: -math.exp(-x / 30)),
        ({"risk_tolerance": -30}, lambda x: math.exp(x / 30)),
        ({"utility_function": "log(60 + x)"}, lambda x: math.log(60 + x)),
    ],
)
def test_densities_against_an_integral(keys, u):
    likelihood = {"sun": {"normal": {"mean": 1, "sd": 1}}, "rain": {"normal": {"mean": 0, "sd": 1}}}
    found, x = solve(PARTY | keys | {"likelihood": likelihood}), np.linspace(-9, 10, 40001)
    joint = np.array([0.4 * stats.norm.pdf(x, 1), 0.6 * stats.norm.pdf(x)])

    def informed(price):
        utility = np.vectorize(u)(np.array(list(PARTY["payoff"].values())) - price)
        return integrate.trapezoid((utility @ joint).max(axis=0), x)

    assert u(found.bayes_certain_equivalent) == approx(informed(0))
    assert informed(found.evsi) == approx(u(max(found.without_data.certain_equivalent.values())))


def test_a_boundary_moves_by_the_log_odds_of_the_utilities():
    likelihood = {"a": {"normal": {"mean": 0, "sd": 1}}, "b": {"normal": {"mean": 50, "sd": 1}}}
    problem = {"prior": {"a": 0.5, "b": 0.5}, "loss": {"x": [0, 1000], "y": [100, 0]}}
    found = solve(problem | {"likelihood": likelihood, "risk_tolerance": 1})
    assert found.boundaries == approx([25 - 900 / 50])


@pytest.mark.parametrize(
    ("prior", "tolerance", "expected"),
    [
        *(
            ({"normal": {"mean": 100, "sd": 150}}, r, 100 - 150**2 / 2 / r)
            for r in (200, -50, 0.1, 1e12)
        ),
        ({"gamma": {"shape": 0.5, "rate": 2}}, 0.1, 0.1 * 0.5 * math.log(6)),
        ({"gamma": {"shape": 3, "rate": 2}}, -0.51, -0.51 * 3 * math.log(1 - 1 / 1.02)),
        ({"poisson": {"mean": 4}}, 2, -2 * 4 * math.expm1(-1 / 2)),
        ({"poisson": {"mean": 4}}, -0.2, 0.2 * 4 * math.expm1(5)),
        ({"uniform": {"from": 5, "to": 1e4}}, 0.01, 5 + 0.01 * math.log(9995 / 0.01)),
        ({"beta": {"alpha": 0.5, "beta": 0.5}}, 1, 0.5 - math.log(np.i0(0.5))),
    ],
)
def test_unknowns_against_moment_generating_functions(prior, tolerance, expected):
    problem = {"unknowns": {"g": {"prior": prior}}, "payoff": {"go": "g", "stay": 1}}
    found = solve(problem | {"risk_tolerance": tolerance})
    assert found.certain_equivalent == approx({"go": expected, "stay": 1}, rel=1e-7)


def test_a_product_of_unknowns_is_simulated_within_its_error():
    normal = {"prior": {"normal": {"mean": 0, "sd": 1}}}
    problem = {"unknowns": {"p": normal, "q": normal}, "loss": {"go": "p * q", "stay": 1}}
    found = solve(problem | {"risk_tolerance": 4})
    error = found.standard_error["go"]
    assert 0 < error < 1e-3
    assert found.certain_equivalent["go"] == approx(-2 * math.log(1 - 1 / 16), abs=4 * error)


def test_the_price_of_knowing_an_unknown():
    problem = {"unknowns": {"g": {"prior": {"uniform": {"from": 0, "to": 100}}}}}
    problem |= {"payoff": {"go": "g", "stay": 45}}
    found = solve(problem | {"utility_function": "log(10 + x)"})

    def gain(price):
        mean = integrate.quad(
            lambda g: math.log(10 + max(g, 45) - price) / 100, 0, 100, points=[45]
        )
        return mean[0] - math.log(55)

    assert found.action == "stay"
    assert found.evpi == approx(optimize.brentq(gain, 0, 50))
    assert found.probability_best == solve(problem).probability_best


@pytest.mark.parametrize("keys", [{"risk_tolerance": 2}, {"utility_function": "1 - exp(-x / 2)"}])
def test_draws_carry_their_error_over(keys):
    g = np.random.default_rng(0).normal(1, 1, 20_000)
    found = solve(keys | {"draws": {"g": g}, "payoff": {"go": "g", "stay": 0.5}})
    equivalent = -2 * math.log(np.exp(-g / 2).mean())
    assert found.certain_equivalent == approx({"go": equivalent, "stay": 0.5})
    assert found.evpi == approx(-2 * math.log(np.exp(-np.maximum(g, 0.5) / 2).mean()) - equivalent)
    assert found.standard_error["go"] == approx(2 * math.sqrt(math.expm1(0.25) / len(g)), rel=0.15)
    assert found.probability_best["go"] == approx((g > 0.5).mean())


def test_an_answer_that_rests_on_one_draw_says_so():
    g = np.random.default_rng(0).normal(0, 1000, 1000)
    found = solve({"risk_tolerance": 0.1, "draws": {"g": g}, "payoff": {"go": "g", "stay": 0}})
    assert found.certain_equivalent["go"] == approx(g.min() + 0.1 * math.log(1000))
    assert found.standard_error["go"] >= np.diff(np.sort(g))[0] * 0.99
    assert "extreme draws" in found.notes[0]


def test_sensitivity_follows_the_curve():
    problem = {"risk_tolerance": 50, "prior": [0.5, 0.5], "payoff": {"bet": [100, 0], "sure": 40}}
    switches = {each.name: each.switches for each in sensitivity(problem).inputs}

    def worth(r):
        return -r * math.log(0.5 + 0.5 * math.exp(-100 / r))

    assert switches["risk_tolerance"] == approx([optimize.brentq(lambda r: worth(r) - 40, 50, 500)])
    sure = -50 * math.log(2 * math.exp(-worth(50) / 50) - math.exp(-40 / 50))
    assert switches["payoff.sure.s1"] == approx([sure])


def test_decide_weighs_each_row_by_the_attitude():
    rows = np.array([[0.4, 0.6], [0.99, 0.01]])
    found = decide(PARTY | {"utility_function": "sqrt(x)"}, rows)
    assert list(found.action) == ["indoors", "outdoors"]
    assert found.certain_equivalent[1] == approx(9.9**2)


def test_the_working_goes_by_way_of_the_utility():
    found = solve(PARTY | {"risk_tolerance": "50 / log(2)", "likelihood": FORECAST})
    text = pickle.loads(pickle.dumps(found)).presenter.render("markdown", explain=True)
    assert "u(100) = 0.75" in text
    assert "u⁻¹(0.4 × u(100) + 0.6 × u(0)) = 25.7287" in text


LOGNORMAL = {"unknowns": {"g": {"prior": {"lognormal": {"meanlog": 0, "sdlog": 1}}}}}


@pytest.mark.parametrize(
    ("problem", "words"),
    [
        (PARTY | {"utility_function": "log(x)"}, "undefined at x = 0"),
        (PARTY | {"utility_function": "x - x^2 / 120"}, "must rise with x, but falls"),
        (PARTY | {"utility_function": "min(x, 60)"}, "is level"),
        (PARTY | {"utility_function": "log(w)"}, "neither x nor a parameter"),
        (PARTY | {"utility_function": "x", "risk_tolerance": 1}, "not both"),
        (PARTY | {"risk_tolerance": 0}, "cannot be 0"),
        (
            PARTY
            | {"utility_function": "sqrt(x)", "tests": {"t": {"cost": 5, "likelihood": FORECAST}}},
            "x = -5",
        ),
        (LOGNORMAL | {"risk_tolerance": 1e6, "loss": {"go": "g", "stay": 1}}, "infinite"),
        (LOGNORMAL | {"risk_tolerance": 1, "loss": "squared"}, "leave out 'risk_tolerance'"),
    ],
)
def test_refusals(problem, words):
    with pytest.raises(BayesdecError, match=words) as caught:
        solve(problem)
    assert caught.value.location


def test_fractions_and_minimax_refuse_an_attitude():
    with pytest.raises(BayesdecError, match="leave out --exact"):
        load(PARTY | {"risk_tolerance": 9}, exact=True)
    with pytest.raises(BayesdecError, match="minimax"):
        risk(PARTY | {"risk_tolerance": 9}, "minimax")

import numpy as np
import pytest
from scipy import signal, stats

import bayesdec_cli as bayesdec

SIZE = 3000
NORMAL = stats.norm()


def excess(mean, sd):
    """E max(0, N(mean, sd))."""
    return sd * NORMAL.pdf(mean / sd) + mean * NORMAL.cdf(mean / sd)


@pytest.fixture
def value(shell):
    def run(utility, options="", extra="", **files):
        for name, columns in files.items():
            table = np.column_stack(list(columns.values()))
            np.savetxt(f"{name}.csv", table, delimiter=",", header=",".join(columns), comments="")
        draws = ", ".join(f"{name}: {name}.csv" for name in files)
        draws = f"{{{draws}}}" if len(files) > 1 else f"{next(iter(files))}.csv"
        shell.write("model.yaml", f"draws: {draws}\nutility: {utility}\n{extra}")
        return shell.json(f"value model.yaml {options}")

    return run


def assert_near(part, truth, largest_error):
    assert abs(part["evppi"] - truth) <= 4 * part["standard_error"] <= 4 * largest_error


# The input and the mean advantage, from a standard normal; and the EVPPI.
MODELS = {
    "line": (lambda z: z, lambda z: z - 1, excess(-1, 1)),
    "square": (lambda z: 1e9 + z, lambda z: z**2 - 1, 2 * NORMAL.pdf(1)),
    "kink": (lambda z: z, lambda z: abs(z) - 1, 2 * excess(-1, 1)),
    "waves": (NORMAL.cdf, lambda z: np.sin(12 * np.pi * NORMAL.cdf(z)), 1 / np.pi),
    "jump": (lambda z: z, lambda z: 3.0 * (z > 0.5) - 1, 2 * NORMAL.sf(0.5)),
    "window": (lambda z: z, lambda z: 20.0 * (abs(z) < 0.03) - 1, 19 * (1 - 2 * NORMAL.sf(0.03))),
    "skewed": (lambda z: np.exp(4 * z), lambda z: z - 1, excess(-1, 1)),
    "heavy tails": (lambda z: np.tan(np.pi * (NORMAL.cdf(z) - 0.5)), lambda z: z, excess(0, 1)),
    "discrete": (
        lambda z: np.floor(30 * NORMAL.cdf(z)),
        lambda z: np.floor(30 * NORMAL.cdf(z)) % 2 * 3 - 2,
        0.5,
    ),
}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("model", MODELS)
def test_is_within_its_error_of_the_closed_form(value, model, seed):
    shown, mean, truth = MODELS[model]
    z, noise = np.random.default_rng(seed).normal(size=(2, SIZE))
    found = value("{old: 0, new: out.y}", out={"y": mean(z) + noise}, inputs={"x": shown(z)})
    (part,) = found["parts"]
    assert part["of"] == ["x"]
    assert_near(part, truth, 0.08)


def test_weights(value):
    z, noise = np.random.default_rng(0).normal(size=(2, SIZE))
    x = 1 + 1.5 * z
    weights = NORMAL.pdf(x) / NORMAL.pdf(z) * (x < 5)
    draws = {"x": x, "y": x**2 - 1 + noise, "w": weights}
    found = value("{old: 0, new: y}", "--of x", "weights: w", draws=draws)
    assert_near(found["parts"][0], 2 * NORMAL.pdf(1), 0.05)


def test_a_slow_chain_has_a_larger_error(value):
    random = np.random.default_rng(0)
    chains = signal.lfilter([0.19**0.5], [1, -0.9], random.normal(size=(2, SIZE)))
    slow, shuffled = (
        value("{old: 0, new: x + y}", "--of x", draws={"x": x, "y": y})["parts"][0]
        for x, y in (chains, random.permutation(chains, axis=1))
    )
    assert_near(slow, excess(0, 1), 0.15)
    assert slow["standard_error"] > 2 * shuffled["standard_error"]


def test_an_input_tells_of_one_that_is_correlated_with_it(value):
    x, other = np.random.default_rng(0).normal(size=(2, SIZE))
    found = value("{old: 0, new: y - x}", "--of x", draws={"x": x, "y": 0.6 * x + 0.8 * other})
    assert_near(found["parts"][0], excess(0, 0.4), 0.03)


@pytest.mark.parametrize("actions", [2, 25])
def test_idle_inputs_cannot_be_told_from_0(value, actions):
    random = np.random.default_rng(actions)
    out = {f"a{each}": random.standard_t(3, 1000) for each in range(actions)}
    inputs = {f"x{each}": random.lognormal(size=1000) for each in range(8)}
    parts = value("out", out=out, inputs=inputs | {"fixed": np.full(1000, 0.1)})["parts"]
    assert len(parts) == 9
    assert all(part["evppi"] <= 2 * part["standard_error"] for part in parts)


def test_inputs_that_matter_only_together(value):
    a, b, noise = np.random.default_rng(0).normal(size=(3, SIZE))
    draws = {"a": a, "b": b, "y": a * b + noise}
    alone, together = value("{old: 0, new: y}", "--of a --of a,b", draws=draws)["parts"]
    assert_near(alone, 0, 0.05)
    assert_near(together, 1 / np.pi, 0.05)


def test_all_that_the_formulas_use_is_worth_the_evpi(value):
    draws = dict(zip("abc", np.random.default_rng(0).normal(size=(3, 40)), strict=True))
    found = value("{old: 0, new: d}", "--of a,b --of d", "derived: {d: a / b}", draws=draws)
    evpi = np.maximum(ratio := draws["a"] / draws["b"], 0).mean() - max(ratio.mean(), 0)
    assert [part["evppi"] for part in found["parts"]] == pytest.approx([evpi, evpi])


def test_which_columns_are_inputs(value):
    a, b, c, d = np.random.default_rng(0).normal(size=(4, 100))

    def inputs(utility, **files):
        return {part["of"][0] for part in value(utility, **files)["parts"]}

    assert inputs("{old: a, new: b}", fit={"a": a, "b": b, "c": c}) == {"a", "b", "c"}
    joined = {"fit": {"a": a, "b": b}, "more": {"c": c, "d": d}}
    assert inputs("{old: 0, new: fit.a * fit.b}", **joined) == {"fit.a", "fit.b", "c", "d"}
    assert inputs("fit - more.c", **joined) == {"c", "d"}


def test_too_few_draws_for_a_group(value):
    draws = dict(zip("abcd", np.random.default_rng(0).normal(size=(4, 100)), strict=True))
    value("{old: 0, new: a + b + c + d}", draws=draws)
    with pytest.raises(bayesdec.BayesdecError, match=r"model.yaml:1:.*too few draws.*140.*100"):
        bayesdec.value("model.yaml", of=["a,b,c"])

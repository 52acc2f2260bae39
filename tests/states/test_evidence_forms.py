"""Likelihood ratios, 2 x 2 counts and results with their posteriors; and slips in typing them."""

import pytest

import bayesdec_cli as bayesdec

PRIOR = "prior: {ill: 0.1, well: rest}\n"
LOSS = "loss: {treat: [1, 1], wait: [2, 0]}\n"
RATIOS = "likelihood: {detects: ill, lr_positive: 6, lr_negative: 0.1}"
COUNTS = "likelihood: {detects: ill, counts: {tp: 90, fn: 10, fp: 15, tn: 85}}"
# Winston's test market.
RESULTS = "results: {Good: {p: 0.6, posterior: [0.85, 0.15]}, bad: {p: 0.4, posterior: [0.1, 0.9]}}"
MARKET = "states: [hit, flop]\npayoff: {market: [450000, 50000], drop: 150000}\n"


def as_test(form):
    return f"tests: {{T: {{{form}}}}}"


def test_a_likelihood_ratio_multiplies_the_odds(rng):
    ratios = {"positive": 1 + rng.exponential(5), "negative": rng.uniform()}
    test = {"detects": "ill"} | {f"lr_{result}": ratio for result, ratio in ratios.items()}
    problem = {"prior": {"ill": 0.2, "well": 0.8}, "likelihood": test}
    for result, ratio in ratios.items():
        after = bayesdec.posterior(problem, observed=result).posterior
        assert after["ill"] / after["well"] == pytest.approx(ratio / 4)


def test_counts_give_the_rates_and_not_the_prior(shell):
    found = shell.json("posterior - --observed positive --exact", PRIOR + COUNTS)
    assert found["posterior"]["ill"] == "2/5"  # 0.1 × 0.9 against 0.9 × 0.15


@pytest.mark.parametrize("in_test", [False, True])
def test_results_are_the_likelihood_that_they_came_from(rng, in_test):
    prior, likelihood = rng.dirichlet([1] * 3), rng.dirichlet([1] * 4, 3).T
    results = {
        f"x{row}": {"p": joint.sum(), "posterior": (joint / joint.sum()).tolist()}
        for row, joint in enumerate(prior * likelihood, 1)
    }
    loss = rng.normal(size=(3, 3))
    evidence = {"tests": {"t": {"results": results}}} if in_test else {"results": results}
    found = bayesdec.solve({"loss": loss, **evidence})
    known = bayesdec.solve({"loss": loss, "prior": prior, "likelihood": likelihood})
    assert (found.bayes_risk, found.evpi) == pytest.approx((known.bayes_risk, known.evpi))


def test_winstons_figures(shell):
    found = shell.json("solve - --exact", MARKET + RESULTS)
    assert (found["evsi"], found["evpi"]) == ("24000", "45000")


def test_a_prior_may_differ_from_the_results_by_rounding_alone(shell):
    rounded = (
        "results: {f: {p: 0.77, posterior: [0.94, 0.06]}, u: {p: 0.23, posterior: [0.35, 0.65]}}"
    )
    found = shell.json("solve -", f"{MARKET}{rounded}\nprior: [0.8, 0.2]")
    assert found["observations"][0]["posterior"]["hit"] == pytest.approx(0.94)
    assert "0.8043" in found["notes"][0]
    assert "0.55" in shell.error("solve -", f"{MARKET}{RESULTS}\nprior: [0.6, 0.4]")
    rare = "results: {f: {p: 1.0%, posterior: [0.5, rest]}, u: {p: rest, posterior: [1e-4, rest]}}"
    assert "0.005099" in shell.error("solve -", f"{MARKET}{rare}\nprior: [0.001, rest]")
    two = f"tests: {{a: {{{RESULTS}}}, b: {{{rounded}}}}}"
    assert "'tests.b.results' has 0.8043" in shell.error("solve -", MARKET + two)


def test_a_state_that_no_result_allows(shell):
    results = "results: {a: {p: 0.5, posterior: [1, 0]}, b: {p: 0.5, posterior: [1, 0]}}"
    assert shell.json("solve - --exact", MARKET + results)["bayes_utility"] == "450000"


@pytest.mark.parametrize(("wrap", "path"), [(str, ""), (as_test, "tests.T.")])
def test_set_reaches_results(shell, wrap, path):
    settings = f"--set {path}results.good.p=0.5 --set {path}results.bad.posterior.hit=0.5"
    found = shell.json(f"solve - {settings}", MARKET + wrap(RESULTS))
    assert found["bayes_utility"] == pytest.approx(0.5 * 390000 + 0.5 * 250000)


@pytest.mark.parametrize(
    ("text", "name", "switch"),
    [
        (PRIOR + LOSS + RATIOS, "likelihood.lr_positive", 9),  # where the odds become even
        (PRIOR + LOSS + as_test(RATIOS), "tests.T.likelihood.lr_positive", 9),
        (PRIOR + LOSS + COUNTS, "likelihood.counts.tn", 136),  # fp / (fp + tn) is below 0.1
        (f"{MARKET}{RESULTS}\nprior: [0.55, 0.45]", "results.bad.posterior.hit", 0.25),
        (MARKET + as_test(RESULTS), "tests.T.results.Good.posterior.hit", 0.25),
    ],
)
def test_sensitivity_reaches_each_form(shell, text, name, switch):
    every = {each["name"]: each for each in shell.json("sensitivity -", text)["inputs"]}
    one = shell.json(f"sensitivity - --vary {name}", text)["inputs"][0]
    slack = 1 if "counts" in name else 1e-5  # At 135 the two actions tie.
    for found in (every[name], one):
        assert found["switches"][-1] == pytest.approx(switch, abs=slack)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (PRIOR + RATIOS.replace("0.1", "1.2"), ":2:57: no test has the likelihood ratios"),
        (PRIOR + RATIOS.replace("6", "-6"), ":2:41: 'lr_positive' must be 0 or more"),
        (PRIOR + RATIOS.replace("lr_negative", "specificity"), "just one of"),
        (PRIOR + COUNTS.replace("90", "0").replace("10", "0"), "tp and fn are both 0"),
        (PRIOR + COUNTS.replace("15", "-15"), "the count 'fp' must be 0 or more"),
        (
            PRIOR + "likelihood: {tp: 9, fn: 1, fp: 2, tn: 8}",
            "counts: {tp: 9, fn: 1, fp: 2, tn: 8}",
        ),
        (PRIOR + "likelihood: [[731, 270], [78, 1500]]", "731/809"),
        (PRIOR + "likelihood: {a: [0.8, 0.2], b: [0.1, 0.9]}", "results: {a: {p: ..., posterior"),
        (MARKET + RESULTS.replace("0.4", "0.5"), "the probabilities of the results sum to 1.1"),
        (MARKET + RESULTS.replace("0.15", "0.25"), "the posteriors after Good sum to 1.1"),
        (MARKET + RESULTS.replace("results", "likelihood"), "call them 'results'"),
        (f"{MARKET}{RESULTS}\n{RATIOS}", "in place of"),
        (LOSS + RATIOS, "needs a 'prior'"),
        (MARKET + "posterior: [0.3, 0.7]", "under 'results'"),
        (PRIOR + "observed: positive", "--observed"),
        ("unknowns: {mu: {prior: normal(0, 1)}}", "{normal: {mean: 0, sd: 1}}"),
        ("unknowns:\n  mu: Beta(2, 3)", "{prior: {beta: {alpha: 2, beta: 3}}}"),
        (PRIOR + "likelihood: {ill: N(2, 1), well: N(0, 1)}", "{normal: {mean: 2, sd: 1}}"),
        ("prior: beta(2, 3)", "unknowns:"),
    ],
)
def test_an_error_gives_the_form_that_was_meant(shell, text, said):
    assert said in shell.error("check -", text)


@pytest.mark.parametrize("policy", ["maximax", "Maximin", "minimax_regret", "laplace"])
def test_a_criterion_is_not_a_policy(shell, policy):
    assert "with no 'prior'" in shell.error(f"risk - --policy {policy}", PRIOR + LOSS)

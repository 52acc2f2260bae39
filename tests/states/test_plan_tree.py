import math

import numpy as np
import pytest

import bayesdec_cli as bayesdec
from bayesdec_cli.states.plans.plot import PlanTree


def drawn(seed, **more):
    rng = np.random.default_rng(seed)
    tests = {
        name: {
            "cost": round(rng.uniform(0, 2), 1),
            "repeat": 2,
            "likelihood": dict(zip("xy", rng.dirichlet([0.5, 0.5], 3).T.tolist(), strict=True)),
        }
        for name in ("first", "second")
    }
    payoff = dict(zip("abc", (60 * np.eye(3) + rng.integers(0, 9, (3, 3))).tolist(), strict=True))
    problem = {"prior": {"r": 0.5, "s": 0.3, "t": 0.2}, "tests": tests, "payoff": payoff} | more
    solution = bayesdec.solve(problem)
    return problem, solution, PlanTree(solution).panel(most=1000)


@pytest.mark.parametrize("tolerance", [None, 40])
@pytest.mark.parametrize("seed", range(8))
def test_every_node_is_worth_the_gamble_that_follows_it(seed, tolerance):
    problem, solution, tree = drawn(seed, **({"risk_tolerance": tolerance} if tolerance else {}))

    def worth(gamble):
        mass = sum(p for _, p in gamble)
        if not tolerance:
            return sum(x * p for x, p in gamble) / mass
        return -tolerance * math.log(sum(math.exp(-x / tolerance) * p for x, p in gamble) / mass)

    def check(node, name, joint, spent):
        """Returns each total that can follow, with its probability."""
        if node.kind == "end":
            payoffs = problem["payoff"][node.label or name.removesuffix(" now")]
            gamble = list(zip(np.array(payoffs) - spent, joint, strict=True))
        elif node.kind == "decision":
            gambles = {b.chosen: check(b.to, b.name, joint, spent) for b in node.branches}
            gamble = gambles[True]
        else:
            test, gamble = problem["tests"][name.removeprefix("run ")], []
            for branch in node.branches:
                after = joint * test["likelihood"][branch.name]
                assert branch.probability == pytest.approx(after.sum() / joint.sum())
                gamble += check(branch.to, "", after, spent + test["cost"])
        assert node.value == pytest.approx(worth(gamble))
        return gamble

    gamble = check(tree.root, "", np.array([0.5, 0.3, 0.2]), 0)
    assert tree.root.value == pytest.approx(solution.bayes_risk)
    for total, chance in tree.profile:
        assert chance == pytest.approx(sum(p for x, p in gamble if math.isclose(x, total)))
    assert sum(chance for _, chance in tree.profile) == pytest.approx(1)


def test_the_report_has_posteriors_and_its_assumption_and_the_plot_adds_the_profile(shell):
    shell.example("work-up")
    text = shell.out("solve work-up.yaml --plot")
    assert "p(ill) = 0.2511" in text  # 0.15 × 0.95 / 0.5675
    assert "independent given the state" in text
    assert text.count("run scan") == 1
    assert "Risk profile" in text


def test_the_answer_says_what_a_test_too_dear_was_worth(shell):
    shell.write(
        "p.yaml",
        """
        prior: {dry: 0.5, wet: 0.5}
        tests: {core: {cost: 60, likelihood: {sand: [1, 0], oil: [0, 1]}}}
        payoff: {drill: [-100, 200], leave: [0, 0]}
        unit: $
        """,
    )
    answer = " ".join(shell.out("solve p.yaml --brief").split())
    assert "The best test, core, would be worth $50 and costs $60." in answer


def test_a_state_that_is_ruled_out_has_no_bearing_on_the_values():
    solution = bayesdec.solve(
        {
            "prior": {"dry": 0.5, "wet": 0.5},
            "tests": {"core": {"cost": 10, "likelihood": {"sand": [1, 0], "oil": [0, 1]}}},
            "payoff": {"drill": [-95, 200], "leave": [0, 0]},
            "utility_function": "log(120 + x)",
        }
    )
    root = PlanTree(solution).panel().root
    assert root.value == pytest.approx(math.sqrt(110 * 310) - 120)

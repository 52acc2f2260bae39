"""Checks an answer against the text of its problem, by brute force, with none of our own code.

It knows the keys that the examples use. Its tolerances are those of its own grids and samples.
"""

import math
import re
from functools import cache

import numpy as np
import yaml
from pytest import approx
from scipy import special, stats
from tree_oracle import TreeOracle

POINTS = 1 << 13
LEVELS = (np.arange(POINTS) + 0.5) / POINTS
LATTICE = np.arange(POINTS) * 5063 % POINTS  # an order that pairs evenly with the levels


class TooExtremeError(Exception):
    """A distribution that scipy.stats, or a plain sample, cannot be trusted with."""


def check_answer(text, answer):
    """True if the figures were compared, and False if only what holds of any answer was."""
    check_invariants(answer)
    oracle = Oracle(yaml.load(text.expandtabs(), yaml.BaseLoader))
    try:
        with np.errstate(all="ignore"):
            oracle.check(answer)
    except TooExtremeError:
        return False
    return True


def check_invariants(answer):
    for key in ("action_probability", "probability_best"):
        if key in answer:
            assert min(answer[key].values()) >= 0
            assert sum(answer[key].values()) == approx(1)
    assert 0 <= answer.get("evsi", 0) <= answer.get("evpi", 0) * (1 + 1e-6)
    assert 0 <= answer.get("error_probability", 0) <= 1 + 1e-12
    verdict = answer.get("without_data", answer)
    for key, best in (("expected_loss", min), ("expected_utility", max)):
        if "action" in verdict and key in verdict:
            assert verdict[key][verdict["action"]] == approx(best(verdict[key].values()))


class Oracle:
    def __init__(self, file):
        self.file, self.names = file, {}
        for name, text in file.get("parameters", {}).items():
            self.names[name] = self.number(text)
        self.table = next((file[key] for key in ("loss", "utility", "payoff") if key in file), None)
        self.sign, self.key = (1, "loss") if "loss" in file else (-1, "utility")
        self.states = list(file.get("states", file.get("prior", ())))

    def number(self, text):
        text = re.sub(r"(?<![\d.])0+(?=\d)", "", text)  # Python refuses a leading zero.
        return (
            eval(text.replace("%", "/100").replace("^", "**"), {"log": math.log}, self.names) * 1.0
        )

    def moderate(self, texts):
        values = np.array([self.number(text) for text in np.ravel(texts)])
        if ((abs(values) > 1e6) | ((abs(values) < 1e-6) & (values != 0))).any():
            raise TooExtremeError
        return values.reshape(np.shape(texts) + values.shape[1:])[()]

    def check(self, answer):
        if "map" in self.file:
            self.check_search(answer)
        elif "tree" in self.file:
            self.check_tree(answer)
        elif "criteria" in answer:
            self.check_criteria(answer["criteria"])
        elif "unknowns" not in self.file:
            self.check_states(answer)
        elif "estimates" in answer:
            self.check_estimates(answer)
        else:
            self.check_actions(answer)

    def check_tree(self, answer):
        tree = TreeOracle(self.file, self.number)
        branches = self.file["tree"]["decide"].values()
        payoffs = [tree.payoff(branch, tree.worlds) for branch in branches]
        size = max(abs(each["value"]) for each in answer["risk_profile"])
        mean = sum(each["value"] * each["probability"] for each in answer["risk_profile"])
        assert list(answer["expected_utility"].values()) == approx(payoffs)
        assert [answer["bayes_utility"], mean] == approx([max(payoffs)] * 2, abs=1e-9 * size)

    def check_criteria(self, criteria):
        payoffs = np.array([self.row(cells) for cells in self.table.values()])
        assert {name: each["value"] for name, each in criteria.items()} == approx(
            {
                "optimistic": payoffs.max(),
                "pessimistic": payoffs.min(axis=1).max(),
                "minimax_regret": (payoffs.max(axis=0) - payoffs).max(axis=1).min(),
                "equally_likely": payoffs.mean(axis=1).max(),
            }
        )

    def check_exponential_utility(self, answer, prior, loss):
        tolerance = self.moderate(self.file["risk_tolerance"])
        if abs(loss / tolerance).max() > 500:
            raise TooExtremeError
        joint = self.likelihood(self.file["likelihood"]) * prior
        utility = -np.expm1(loss / tolerance) * tolerance
        best = (joint @ utility.T).max(axis=1).sum()
        if best / tolerance > 1 - 1e-6:
            raise TooExtremeError
        certain = -tolerance * math.log1p(-best / tolerance)
        assert answer["bayes_certain_equivalent"] == approx(-self.sign * certain)

    def row(self, cells):
        if isinstance(cells, str):
            cells = [cells] * len(self.states)
        elif isinstance(cells, dict):
            cells = [cells[state] for state in self.states]
        assert len(cells) == len(self.states)
        return [math.nan if cell == "rest" else self.number(cell) for cell in cells]

    def likelihood(self, table):
        """Of shape (observations, states). A density is cut into many narrow observations."""
        if "detects" in table:
            hit, pass_ = self.number(table["sensitivity"]), self.number(table["specificity"])
            positive = [hit if state == table["detects"] else 1 - pass_ for state in self.states]
            return np.array([positive, 1 - np.array(positive)])
        if set(table) != set(self.states):
            return completed(np.array([self.row(cells) for cells in table.values()]))
        normals = [self.normal(table[state]["normal"]) for state in self.states]
        points = np.concatenate([normal_points(each) for each in normals])
        density = np.column_stack([each.logpdf(points) for each in normals])
        return completed(special.softmax(density, axis=1), check=False)

    def normal(self, given):
        given = {key: self.moderate(value) for key, value in given.items()}
        spread = given["sd"] ** 2 if "sd" in given else given.get("variance")
        return stats.multivariate_normal(np.ravel(given["mean"]), given.get("covariance", spread))

    def check_states(self, answer):
        file, count = self.file, len(self.states)
        prior = [1 / count] * count if file["prior"] == "uniform" else self.row(file["prior"])
        prior = completed(np.array(prior))
        if self.table == "zero-one":
            loss = 1 - np.eye(count)
        else:
            loss = self.sign * np.array([self.row(cells) for cells in self.table.values()])
        if "risk_tolerance" in file:
            self.check_exponential_utility(answer, prior, loss)
            return
        scale = (abs(loss) @ prior).max()
        blind = list(answer["without_data"][f"expected_{self.key}"].values())
        assert blind == approx(self.sign * loss @ prior, abs=1e-12 * scale)
        risk, tolerance = (loss @ prior).min(), 1e-12 * scale
        if "tests" in file:
            risk = self.plan_risk(prior, loss)
        elif "likelihood" in file:
            joint = self.likelihood(file["likelihood"]) * prior
            risk = (joint @ loss.T).min(axis=1).sum()
            tolerance = tolerance if "policy" in answer else 3e-3 * scale
        found = answer["bayes_risk"] if self.sign > 0 else -answer["bayes_utility"]
        assert found == approx(risk, abs=tolerance)

    def plan_risk(self, prior, loss):
        tests = list(self.file["tests"].values())
        tables = [self.likelihood(test["likelihood"]) for test in tests]

        @cache
        def risk(seen):
            joint = math.prod((tables[test][result] for test, result in seen), start=prior)
            options = [(loss @ joint).min()]
            for index, test in enumerate(tests):
                if sum(each == index for each, _ in seen) < self.number(test.get("repeat", "1")):
                    results = range(len(tables[index]))
                    after = sum(risk(tuple(sorted([*seen, (index, x)]))) for x in results)
                    options.append(self.number(test.get("cost", "0")) * joint.sum() + after)
            return min(options)

        return risk(())

    def parts(self, given):
        """The parts of a mixture, or a distribution as its own only part, with their shares."""
        parts = given.get("mixture", [given])
        weights = np.array([self.moderate(part.get("weight", "1")) for part in parts])
        return zip(parts, weights / weights.sum(), strict=True)

    def quantiles(self, given, data):
        family = next(key for key in given if key != "weight")
        if family == "normal":
            return normal_points(self.normal(given[family]))[:, 0]
        if family == "poisson":
            return stats.poisson.ppf(LEVELS, self.moderate(given[family]["mean"]))
        values = {key: self.moderate(text) for key, text in given[family].items()}
        if family == "gamma":
            seen = data["poisson"] if data else {"events": "0", "exposure": "0"}
            events, exposure = self.moderate([seen["events"], seen["exposure"]])
            rate = values["rate"] if "rate" in values else 1 / values["scale"]
            return stats.gamma.ppf(LEVELS, values["shape"] + events, scale=1 / (rate + exposure))
        wins, trials = (self.moderate(data["binomial"][key]) for key in ("successes", "trials"))
        return stats.beta.ppf(LEVELS, values["alpha"] + wins, values["beta"] + trials - wins)

    def belief(self, unknown):
        """Values and their weights."""
        parts = list(self.parts(unknown["prior"]))
        values = [self.quantiles(part, unknown.get("data")) for part, _ in parts]
        return np.concatenate(values), np.repeat([share / POINTS for _, share in parts], POINTS)

    def check_estimates(self, answer):
        loss = self.file["loss"]
        for name, unknown in self.file["unknowns"].items():
            values, weights = self.belief(unknown)
            self.names[name] = values[LATTICE]
            if name not in answer["estimates"]:
                continue
            if loss == "zero-one":
                raise TooExtremeError
            costs = ["1", "1"] if isinstance(loss, str) else loss["linear"].values()
            under, over = self.moderate(list(costs))
            found = answer["estimates"][name]
            errors = np.append(found["estimate"], values[:: POINTS // 32])[:, None] - values
            losses = errors**2 if loss == "squared" else np.maximum(-under * errors, over * errors)
            own, *others = losses @ weights
            slack = 2e-4 * max(under, over) * values.std() * (loss != "squared")
            assert found["expected_loss"] == approx(own, rel=0.01, abs=slack)
            assert own <= min(others) * 1.01 + slack

    def check_actions(self, answer):
        shuffle = np.random.default_rng(0).permutation
        for name, unknown in self.file["unknowns"].items():
            self.names[name] = shuffle(self.belief(unknown)[0])
        formulas = self.table.values()
        values = np.array([self.number(text) + np.zeros(POINTS) for text in formulas])
        size = abs(values).max()
        spread = size * (values / (size or 1)).std(axis=1).max()
        tolerance = 5 * spread / math.sqrt(POINTS) + 1e-12 * size
        found = list(answer[f"expected_{self.key}"].values())
        assert found == approx(values.mean(axis=1), abs=tolerance)
        losses = self.sign * values
        evpi = losses.mean(axis=1).min() - losses.min(axis=0).mean()
        assert answer["evpi"] == approx(evpi, abs=tolerance)

    def check_search(self, answer):
        """The chance of a miss at the point given."""
        location, area = self.file["location"], self.file["loss"]["miss"]
        parts = list(self.parts(location))
        points = np.concatenate([normal_points(self.normal(part["normal"])) for part, _ in parts])
        weights = np.repeat([share / POINTS for _, share in parts], POINTS)
        for axis, ends in location["within"].items():
            low, high = sorted(map(self.number, ends))
            along = points[:, "xy".index(axis)]
            weights = weights * (low <= along) * (along <= high)
        if weights.sum() < 0.2:
            raise TooExtremeError
        offset = abs(points - [answer["point"]["x"], answer["point"]["y"]])
        if "square" in area:
            inside = offset.max(axis=1) <= self.number(area["square"]) / 2
        else:
            order = 1 if area.get("distance") == "manhattan" else 2
            inside = np.linalg.norm(offset, order, axis=1) <= self.number(area["radius"])
        miss = 1 - np.average(inside, weights=weights)
        assert answer["expected_loss"] == approx(miss, abs=0.01 + 4 * answer["standard_error"])


def completed(table, check=True):
    """With `rest` filled in, and each column summing to 1."""
    table = np.where(np.isnan(table), 1 - np.nansum(table, axis=0), table)
    assert not check or (table.min() > -1e-6 and table.sum(axis=0) == approx(1, abs=1e-3))
    return table / table.sum(axis=0)


def normal_points(normal):
    standard = special.ndtri(stats.qmc.Sobol(normal.dim, seed=0).random(POINTS))
    return normal.mean + standard @ np.linalg.cholesky(normal.cov).T

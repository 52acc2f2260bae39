"""The policies that any problem has: the best, each alternative, and an even draw among them."""

from collections.abc import Callable, Sequence

import numpy as np

from bayesdec_cli.core.arrays import Number
from bayesdec_cli.core.bayes import regret
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.names import Names, fold, listing, suggestion
from bayesdec_cli.core.result import Risks, Score, Solution

KEYWORDS = ("optimal", "random", "minimax", "all")
_CRITERIA = (
    *("optimistic", "maximax", "minimin", "pessimistic", "conservative", "maximin", "wald"),
    *("minimax-regret", "regret", "savage", "equally-likely", "laplace", "hurwicz"),
)


def unknown_policy(text: str, known: Sequence[str]) -> BayesdecError:
    if fold(text).replace("_", "-").replace(" ", "-") not in _CRITERIA:
        return BayesdecError(f"there is no policy '{text}'{suggestion(text, known)}")
    return BayesdecError(
        f"'{text}' is a criterion, and not a policy. 'bayesdec solve' on a table with no 'prior' "
        "gives the choice of maximax, maximin, minimax regret and equally likely; to score one "
        "here, use --policy always-ACTION"
    )


def always(text: str) -> str | None:
    """The action of an `always-` policy."""
    return text.strip()[len("always-") :] if fold(text).startswith("always-") else None


def score_alternatives(solution: Solution, policies: Sequence[str]) -> Risks:
    actions, losses = Names("action", solution.alternatives), list(solution.alternatives.values())
    usual = ["optimal", *(f"always-{name}" for name in actions)]

    def risk(text: str) -> Number:
        if not actions:
            raise BayesdecError(f"this does not start with a decision, so '{text}' is no policy")
        if fold(text) == "random":
            if attitude := solution.problem.measure.attitude:  # The draw is itself a gamble.
                return float(attitude.certain_equivalent(np.ones(len(losses)), np.array(losses)))
            return sum(losses) / len(losses)
        if action := always(text):
            return losses[actions.index(action)]
        raise unknown_policy(text, ["random", *usual])

    return score(solution, policies or usual, risk)


def score(solution: Solution, policies: Sequence[str], risk: Callable[[str], Number]) -> Risks:
    """`risk` gives the Bayes risk of any policy but `optimal`."""
    least, scores = solution.bayes_risk, []
    for text in policies or ["optimal"]:
        found = least if fold(text) == "optimal" else risk(text)
        scores.append(
            Score(policy=text, bayes_risk=found, regret=regret(found, least, max(least, -least)))
        )
    return Risks(problem=solution.problem, notes=solution.notes, policies=scores, optimum=least)


def require_numbers(text: str, names: Sequence[str]) -> None:
    """Where the answer is a number or a point, a policy proposes another."""
    if fold(text) in KEYWORDS or always(text) or text.count(",") + 1 != len(names):
        raise BayesdecError(
            f"'{text}' is not a policy for this problem; use optimal, or propose a value for "
            f"{listing(names)}" + ", with commas between them" * (len(names) > 1)
        )

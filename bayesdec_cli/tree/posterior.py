"""What `posterior` gives for a tree: its events and unknowns, given what was observed."""

from collections.abc import Mapping

from bayesdec_cli.core.arrays import Number
from bayesdec_cli.core.record import Detail
from bayesdec_cli.core.result import Diagnostics, Result
from bayesdec_cli.distributions.belief import Belief
from bayesdec_cli.distributions.points import Points
from bayesdec_cli.quantity.beliefs import belief_of, draws_of
from bayesdec_cli.quantity.summaries import Summaries, Summary, summarise
from bayesdec_cli.sample.draws import diagnose
from bayesdec_cli.tree.events import Evidence
from bayesdec_cli.tree.problem import TreeProblem
from bayesdec_cli.tree.strategies import UncertainTree
from bayesdec_cli.tree.terms import Term
from bayesdec_cli.tree.uncertain import Outlook
from bayesdec_cli.tree.walk import Walk

Distributions = dict[str, dict[str, Number]]  # by event, and then by result


class TreePosterior(Result, Diagnostics):
    """The probability of each result of each event, and a summary of each unknown."""

    problem: Detail[TreeProblem]
    observed: list[str]
    posterior: Distributions
    level: float | None = None
    unknowns: dict[str, Summary] | None = None
    prior: Detail[Distributions]
    evidence: Detail[Evidence]
    summaries: Detail[Summaries | None] = None


def tree_posterior(problem: TreeProblem, walk: Walk) -> TreePosterior:
    if not (events := problem.events):
        raise problem.error(
            "this tree has no 'events' or 'unknowns' to infer; 'bayesdec solve' shows the "
            "probabilities of its totals"
        )

    def given(evidence: Evidence) -> Distributions:
        return {
            event.name: dict(zip(event.results, events.posterior(index, evidence), strict=True))
            for index, event in enumerate(events)
        }

    return TreePosterior(
        problem=problem,
        observed=list(walk.observed),
        posterior=given(walk.evidence),
        prior=given(()),
        evidence=walk.evidence,
    )


def uncertain_posterior(problem: UncertainTree, walk: Walk, level: float) -> TreePosterior:
    before, now = Outlook.after(problem, Walk(problem.root.node)), Outlook.after(problem, walk)
    quantity, diagnostics = problem.quantity, Diagnostics()

    def is_as_before(name: str) -> bool:
        return all(_is_as_before(base, before, now) for base in quantity.definitions.bases([name]))

    beliefs: Mapping[str, Belief]
    if isinstance(now.belief, Mapping):
        learned = now.belief
        beliefs = {
            name: belief_of(quantity, name, None if is_as_before(name) else learned)
            for name in quantity.names
        }
    else:
        columns = (problem.variables or quantity.draws.variables()) if quantity.draws else []
        names = [*columns, *quantity.names]
        draws = draws_of(quantity, now.belief, names)
        beliefs = {name: Points(draws.columns[name], draws.weights) for name in names}
        diagnostics = diagnose(draws, names)
    # A prior and its data are shown only where they are the whole story.
    models = {n: each for n, each in quantity.unknowns.items() if is_as_before(n)}
    summaries = summarise(problem, beliefs, level, diagnostics, models)
    return TreePosterior(
        problem=problem,
        observed=list(walk.observed),
        posterior=_averaged(now, walk.evidence),
        prior=_averaged(before, ()),
        evidence=(),
        level=level,
        unknowns=summaries.unknowns,
        summaries=summaries,
        **diagnostics.to_dict(),
    )


def _is_as_before(name: str, before: Outlook, now: Outlook) -> bool:
    first, last = before.belief, now.belief
    if not (isinstance(first, Mapping) and isinstance(last, Mapping)):
        return False
    return (first[name].mean, first[name].sd) == (last[name].mean, last[name].sd)


def _averaged(outlook: Outlook, evidence: Evidence) -> Distributions:
    """Bayes' rule were the unknowns known, averaged over what is believed about them."""
    events, known = outlook.problem.uncertain_events, dict(evidence)

    def chance(event: int, result: int) -> Term:
        if event in known:
            return float(known[event] == result)
        return events.probability((*evidence, (event, result))) / events.probability(evidence)

    found: Distributions = {}
    for index, (name, results, *_) in enumerate(events):
        means = outlook.means([chance(index, result) for result in range(len(results))])
        found[name] = dict(zip(results, means, strict=True))
    return found

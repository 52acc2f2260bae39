"""The classes of what the API returns, for annotations and `isinstance`."""

from bayesdec_cli.core.problem import Problem
from bayesdec_cli.core.result import Check, Result, Risks, Solution, Verdict
from bayesdec_cli.information.result import ValueOfInformation
from bayesdec_cli.quantity.actions import ActionsSolution
from bayesdec_cli.quantity.estimates import Estimates
from bayesdec_cli.quantity.summaries import Summaries
from bayesdec_cli.rows.frames import RowDecisions
from bayesdec_cli.rows.summary import RowSummary
from bayesdec_cli.search.solve import SearchSolution
from bayesdec_cli.sensitivity_analysis.one_way import OneWayAnalysis
from bayesdec_cli.sensitivity_analysis.thresholds import ThresholdAnalysis
from bayesdec_cli.sensitivity_analysis.two_way import TwoWayAnalysis
from bayesdec_cli.states.criteria import CriteriaSolution
from bayesdec_cli.states.densities.gaussians import GaussianSolution
from bayesdec_cli.states.densities.regions import RegionSolution
from bayesdec_cli.states.observed import ObservedPosterior, ObservedSolution, TablePosterior
from bayesdec_cli.states.plans.solve import ObservedPlan, PlanSolution
from bayesdec_cli.states.solve import PriorSolution, StatesSolution, TableSolution
from bayesdec_cli.tree.posterior import TreePosterior
from bayesdec_cli.tree.solve import TreeSolution, TreeVerdict
from bayesdec_cli.tree.uncertain import UncertainSolution, UncertainVerdict

__all__ = [
    "ActionsSolution",
    "Check",
    "CriteriaSolution",
    "Estimates",
    "GaussianSolution",
    "ObservedPlan",
    "ObservedPosterior",
    "ObservedSolution",
    "OneWayAnalysis",
    "PlanSolution",
    "PriorSolution",
    "Problem",
    "RegionSolution",
    "Result",
    "Risks",
    "RowDecisions",
    "RowSummary",
    "SearchSolution",
    "Solution",
    "StatesSolution",
    "Summaries",
    "TablePosterior",
    "TableSolution",
    "ThresholdAnalysis",
    "TreePosterior",
    "TreeSolution",
    "TreeVerdict",
    "TwoWayAnalysis",
    "UncertainSolution",
    "UncertainVerdict",
    "ValueOfInformation",
    "Verdict",
]

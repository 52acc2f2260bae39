"""The columns that `decide` adds."""

from collections.abc import Callable, Iterable

import numpy as np
import polars as pl

from bayesdec_cli.core.names import fold
from bayesdec_cli.rows.decisions import Decisions
from bayesdec_cli.states.problem import StatesProblem


class AddedColumns:
    def __init__(
        self,
        problem: StatesProblem,
        *,
        prefix: str = "",
        posterior: bool = False,
        losses: bool = False,
        errors: bool = False,
    ) -> None:
        self.problem, self.posterior, self.losses, self.errors = problem, posterior, losses, errors
        key = problem.measure.key("expected_loss")
        names = ["action", key]
        if losses:
            names += [f"{key}_{action}" for action in problem.actions]
        if posterior:
            names += [f"p_{state}" for state in problem.states]
        if errors:
            names.append("error")
        self.names = [prefix + name for name in names]

    def clash(self, columns: Iterable[str]) -> str | None:
        """What is wrong, if the input has a column of an added column's name."""
        added = set(map(fold, self.names))
        for column in columns:
            if fold(column) in added:
                return (
                    f"the input already has a column '{column}'; use --prefix to rename those added"
                )
        return None

    def frame(
        self, decisions: Decisions, spell: Callable[[str], str] = str, *, as_enum: bool = False
    ) -> pl.DataFrame:
        """`spell` writes a text as the output needs it. A row with a fault has only its error."""
        decisions = decisions.in_terms_of(self.problem.measure)
        choice, faults = decisions.choice, decisions.faults
        spelt = list(map(spell, self.problem.actions))
        actions = pl.Series(
            spelt, dtype=pl.Enum(list(dict.fromkeys(spelt))) if as_enum else pl.String
        )
        columns = [actions.gather(pl.Series(choice)), pl.Series(decisions.expected_loss)]
        columns += map(pl.Series, decisions.losses.T if self.losses else ())
        columns += map(pl.Series, decisions.belief.T if self.posterior else ())
        rows = sorted(faults)
        if rows:
            good = pl.Series(~np.isin(np.arange(len(choice)), rows))
            columns = [column.zip_with(good, column.clear(len(good))) for column in columns]
        if self.errors:
            reasons = pl.Series(dtype=pl.String).clear(len(choice))
            columns.append(
                reasons.scatter(rows, [spell(faults[row]) for row in rows]) if rows else reasons
            )
        return pl.DataFrame(dict(zip(self.names, columns, strict=True)))

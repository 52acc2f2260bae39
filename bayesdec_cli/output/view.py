"""How a result is shown. A subclass says what its report holds, and this lays it out."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Generic, TypeVar

from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.result import Result
from bayesdec_cli.output.blocks import Aside, Block, Lines, Sheet

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.figure import Figure

    from bayesdec_cli.output.panels import Panel

R = TypeVar("R", bound=Result)


class View(ABC, Generic[R]):
    """Its result has the sign of the user's file, so a report only prints."""

    def __init__(self, result: R) -> None:
        self.result = result

    @classmethod
    def of(cls, result: R) -> R:
        """The result, to be shown this way."""
        return replace(result, view=cls)

    @abstractmethod
    def report(self) -> Iterator[Block]:
        """The answer, and then what is behind it."""

    @abstractmethod
    def sheet(self) -> Sheet:
        """The main table in full, for CSV."""

    def working(self) -> Iterable[Block]:
        """What --explain adds."""
        return ()

    def panels(self) -> "Iterable[Panel]":
        raise BayesdecError("this result has no plot")

    def render(self, form: str, *, brief: bool = False, explain: bool = False) -> str:
        """As `json`, `csv`, `markdown` or `html`, as `table` for a terminal, or as plain `text`."""
        working = list(self.working()) if explain else []
        if form == "json":
            import json

            fields = self.result.to_dict(brief=brief)
            if working:
                fields["working"] = [line for block in working for line in _lines(block)]
            return json.dumps(fields, ensure_ascii=False, allow_nan=False) + "\n"
        if form == "csv":
            from bayesdec_cli.output.formats import to_csv

            return to_csv(self.sheet())
        report, problem = self.report(), self.result.problem
        named = f"{problem.name}, from" if problem.name not in problem.file else "From"
        source = Aside(f"{named} {problem.file}")
        blocks = [next(report), *(() if brief else report), *working, source]
        if form in ("html", "text"):  # There is no stderr beside these.
            blocks += [Aside(f"Note: {note}") for note in self.result.notes]
        if form in ("markdown", "html"):
            from bayesdec_cli.output.formats import to_html, to_markdown

            return to_html(blocks) if form == "html" else to_markdown(blocks)
        from bayesdec_cli.output.terminal import to_terminal

        return to_terminal(blocks, plain=form == "text")

    def frame(self) -> "pl.DataFrame":
        from bayesdec_cli.output.formats import to_frame

        return to_frame(self.sheet())

    def figure(self) -> "Figure":
        from bayesdec_cli.output.image import to_figure

        return to_figure(self.result.problem.name, list(self.panels()))

    def characters(self) -> str:
        from bayesdec_cli.output.characters import to_characters

        return to_characters(list(self.panels()))


def _lines(block: Block) -> list[str]:
    return [block.title, *block.lines] if isinstance(block, Lines) else [str(block)]

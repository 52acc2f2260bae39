"""The grammar of formulas."""

import math
import re
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Number
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.formula import COMPARISONS, FUNCTIONS, Formula, Operation
from bayesdec_cli.core.names import counted, suggestion
from bayesdec_cli.core.record import CURRENCIES

_TOKEN = r"""(?x)\s*(?:
      (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?(?:\s*%)?)
    | (?P<name>[^\W\d]\w*(?:\.(?:\w+|`[^`]+`))*(?:\[[^\[\]]+\])*|`[^`]+`)
    | (?P<symbol>\*\*|[<>=!]=|\S))"""
# Signs as they come when pasted from a book.
_TYPESET = {"−": "-", "–": "-", "×": "*", "·": "*", "÷": "/", "≤": "<=", "≥": ">=", "≠": "!="}
# A currency sign stands before an amount, or after it.
_CURRENCY = rf"(?<![\w.)])[{CURRENCIES}](?= ?-?[\d.])|(?<=\d) ?[{CURRENCIES}](?![\w.])"
# Alone, and in a currency that never has decimal commas, 1,000 can be nothing else.
_GROUPED_MONEY = r"\s*[-−+]?[$£]-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?\s*"
COMMA_IN_NUMBER = (
    "a comma in a number could mark thousands or decimals; write 1000 or 1.5, "
    "and put a space after a comma between two numbers"
)
SPLIT_AT_COMMA = "inside [] or {} YAML splits a formula at its commas, so put it in quotes"


@lru_cache(maxsize=4096)
def parse_formula(text: str) -> Formula:
    """Parse `text`, or raise an error that the caller locates."""
    limits.refuse_above(limits.FORMULA_CHARACTERS, len(text), "this formula has {} characters")
    return _Parser(text).parse()


def currencies_in(text: str) -> list[str]:
    return [sign.strip() for sign in re.findall(_CURRENCY, re.sub("`[^`]*`", "x", text))]


def is_distribution_call(text: str) -> bool:
    """Whether this starts as `normal(0, 1)` does, with a name that is not a function."""
    call = re.match(r"\s*~?\s*([^\W\d][\w-]*)\(", text)
    return call is not None and call[1].rpartition("-")[2] not in (*FUNCTIONS, "ln")


def parse_numbers(text: str, values: Mapping[str, Number], count: int) -> list[float]:
    """`count` numbers or formulas with commas between them, as typed on the command line."""
    parts = re.sub(r"^\[(.*)\]$|^\((.*,.*)\)$", r"\1\2", text.strip()).split(",")
    if count == 1 < len(parts):
        raise BayesdecError(
            f"'{text}' should be one number, not a point of dimension {len(parts)}; if it is one, "
            f"leave out the comma, as in 1000 or 1.5"
        )
    if len(parts) != count:
        raise BayesdecError(
            f"'{text}' has {counted(len(parts), 'value')}, but this problem's dimension is "
            f"{count}; give {count} numbers with commas between them"
        )
    formulas = [parse_formula(part) for part in parts]
    if any(name not in values for formula in formulas for name in formula.names):
        raise BayesdecError(f"'{text}' is not a number")
    return [float(formula.value(values)) for formula in formulas]


def _literal(token: str) -> Number:
    digits = token.removesuffix("%").strip()
    rough = float(digits)
    if math.isinf(rough):
        raise BayesdecError(f"{digits} is too large to be a number")
    # Fraction would expand the exponent of 1e-999999999 in full.
    value = Fraction(digits) if rough else Fraction(0)
    return value / 100 if token.endswith("%") else value


class _Parser:
    """Recursive descent, one method for each level of precedence, loosest first."""

    def __init__(self, text: str) -> None:
        self.text = text
        bare = text.replace(",", "") if re.fullmatch(_GROUPED_MONEY, text) else text
        pieces = re.split("(`[^`]*`)", bare)
        pieces[::2] = [
            re.sub(_CURRENCY, " ", piece.translate(str.maketrans(_TYPESET)))
            for piece in pieces[::2]
        ]
        found = re.finditer(_TOKEN, "".join(pieces))
        tokens = [(str(match.lastgroup), match.group().strip()) for match in found]
        self.tokens = [("end", ""), *reversed(tokens)]
        self.steps: list[Number | str | Operation] = []
        self.depth = 0

    def parse(self) -> Formula:
        self.comparison()
        if self.tokens[-1][0] != "end":
            raise self.unexpected()
        return Formula(self.text, tuple(self.steps))

    def take(self, *symbols: str) -> str | None:
        kind, token = self.tokens[-1]
        return self.tokens.pop()[1] if kind == "symbol" and token in symbols else None

    def comparison(self) -> None:
        self.sum()
        chain = []
        while symbol := self.take(*COMPARISONS):
            chain.append(symbol)
            self.sum()
        if chain:
            self.steps.append(Operation(" ".join(chain), len(chain) + 1))

    def sum(self) -> None:
        self.product()
        while symbol := self.take("+", "-"):
            self.product()
            self.steps.append(Operation(symbol, 2))

    def product(self) -> None:
        self.power()
        while symbol := self.take("*", "/"):
            self.power()
            self.steps.append(Operation(symbol, 2))

    def power(self) -> None:
        self.depth += 1
        limits.refuse_above(limits.NESTING, self.depth, "this formula nests {} deep")
        if sign := self.take("+", "-"):
            self.power()
            if sign == "-":
                self.steps.append(Operation("negate", 1))
        else:
            self.atom()
            if self.take("^", "**"):
                self.power()
                self.steps.append(Operation("^", 2))
        self.depth -= 1

    def atom(self) -> None:
        kind, token = self.tokens[-1]
        if kind == "number":
            self.steps.append(_literal(self.tokens.pop()[1]))
        elif kind == "name":
            self.tokens.pop()
            if self.take("("):
                self.call(token)
            else:
                self.steps.append(token.replace("`", ""))
        elif self.take("("):
            self.comparison()
            self.close()
        else:
            raise self.unexpected()

    def call(self, function: str) -> None:
        function = "log" if function == "ln" else function
        if function not in FUNCTIONS:
            hint = suggestion(function, FUNCTIONS)
            raise BayesdecError(f"there is no function '{function}'{hint}")
        self.comparison()
        arity = 1
        while self.take(","):
            self.comparison()
            arity += 1
        self.close()
        several = function in ("min", "max")
        if several != (arity > 1):
            wanted = "two or more values" if several else "one value"
            raise BayesdecError(f"{function} takes {wanted}, but '{self.text}' gives it {arity}")
        if re.search(r"(?<![\w.])[1-9]\d{0,2},0\d\d(?!\d)", self.text):
            raise BayesdecError(f"cannot read '{self.text}': {COMMA_IN_NUMBER}")
        self.steps.append(Operation(function, arity))

    def close(self) -> None:
        if not self.take(")"):
            raise self.unexpected()

    def unexpected(self) -> BayesdecError:
        kind, token = self.tokens[-1]
        if token == "," and re.search(r"\d,\d", self.text):
            reason = COMMA_IN_NUMBER
        elif kind == "end" and self.text.count("(") > self.text.count(")"):
            reason = f"a bracket is not closed ({SPLIT_AT_COMMA})"
        elif kind == "end":
            reason = "it ends too soon"
        elif kind != "symbol" or token == "(":
            reason = f"an operator such as * is missing before '{token}'"
            if token.lower() in ("k", "m", "mm", "bn", "thousand", "million", "billion"):
                reason += " (write the amount in full, or put the scale in 'unit')"
            elif kind == "name" and not self.text[0].isdigit():
                reason += " (a name that has spaces goes in `backticks`)"
        elif token in CURRENCIES:
            reason = f"a {token} goes just before a number, as in {token}700"
        else:
            reason = f"'{token}' does not belong there"
        return BayesdecError(f"cannot read '{self.text}' as a number or formula: {reason}")

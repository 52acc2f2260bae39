"""A tree, from its nested nodes."""

import math
from collections.abc import Container, Sequence

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Number
from bayesdec_cli.core.errors import Faults
from bayesdec_cli.core.names import Names, listing
from bayesdec_cli.core.problem import Common
from bayesdec_cli.files.nodes import Mapping, Node, Scalar
from bayesdec_cli.files.probabilities import complete, read_probabilities
from bayesdec_cli.files.scope import Scope
from bayesdec_cli.files.settings import Revised
from bayesdec_cli.files.state_table import is_rest
from bayesdec_cli.tree.events import Events
from bayesdec_cli.tree.problem import END, Branch, TreeNode, TreeProblem
from bayesdec_cli.tree.read_events import read_events

PAYOFF_KEYS = ("payoff", "utility")
AMOUNT_KEYS = (*PAYOFF_KEYS, "cost", "loss")
NUMBER_KEYS = ("p", *AMOUNT_KEYS)
NODE_KEYS = Names("key", (*NUMBER_KEYS, "decide", "chance", "observe", "then"))
_KEYS = frozenset(NODE_KEYS)
_FORKS = frozenset(("decide", "chance", "observe"))
_FLOAT_ERROR = 1e-14  # a sum this near to 1 needs no second look
_SMALL_REST = 1e-3  # below this, floats would lose too many digits of a `rest`


def read_tree_problem(
    fields: dict[str, Node], scope: Scope, common: Common, uncertain: Container[str] = ()
) -> TreeProblem:
    """A number whose formula uses an `uncertain` name is NaN, and has only its cell to go by."""
    if common["has_loss"]:
        word = common["measure"].word
        raise fields[word].error(
            "a tree has its amounts on its branches, as 'payoff' and 'cost'; move these there"
        )
    scope.section = "events"
    events = read_events(fields["events"], scope) if "events" in fields else Events()
    scope.section = "tree"
    reader = _TreeReader(scope, events, uncertain)
    with reader.faults:
        root = reader.branch("", fields["tree"])
    if bare := reader.payoff_among_costs():
        scope.note(
            bare,
            f"a bare number is a payoff, so {bare.text} is received; if it is paid, like the "
            f"amounts at the other ends, write {{cost: {bare.text}}}",
        )
    common = common | {"has_loss": True, "measure": common["measure"]._replace(word=reader.word)}
    return TreeProblem(**common, root=root, events=events, exact=scope.exact)


class _TreeReader:
    """Reads what an alias repeats only once."""

    def __init__(self, scope: Scope, events: Events, uncertain: Container[str]) -> None:
        self.scope = scope
        self.events = events
        self.uncertain = uncertain
        self.faults = Faults()
        self.has_payoffs = self.has_costs = False
        self.ends_in_cost = self.names_a_payoff = False
        self.bare_gain: Scalar | None = None
        self.other_words: set[str] = set()  # `utility` and `loss`, if the tree has them
        self.zero = scope.convert(0)
        self.numbers: dict[str, Number] = {}
        self.nodes: dict[tuple[str | int, Node | None], TreeNode] = {}

    @property
    def word(self) -> str:
        """What the tree's totals are called."""
        if self.has_costs and not self.has_payoffs:
            return "loss" if "loss" in self.other_words else "cost"
        return "utility" if "utility" in self.other_words else "payoff"

    def payoff_among_costs(self) -> Scalar | None:
        """A bare number that may have been meant as a cost, since only costs are named."""
        return self.bare_gain if self.ends_in_cost and not self.names_a_payoff else None

    def branch(self, name: str, written: Node, *, by_chance: bool = False) -> Branch:
        fields = _fields(name, written)
        p, payoff, cost = fields.get("p"), fields.get("payoff"), fields.get("cost")
        if "utility" in fields:
            payoff = self.in_other_word(name, written, fields, "payoff", "utility")
        if "loss" in fields:
            cost = self.in_other_word(name, written, fields, "cost", "loss")
        if by_chance and not p:
            raise written.error(
                f"{name} is a branch of 'chance', so it needs a probability, as in {{p: 0.3}} or "
                "{p: 0.3, payoff: 100}; one branch may have 'p: rest'"
            )
        if p and not by_chance:
            raise p.error(
                "'p' is only for a branch of 'chance'; if luck picks among these branches, put "
                "them under 'chance', and otherwise remove it"
            )
        loss = self.zero
        if cost:
            loss += self.amount(cost, "a cost")
            self.has_costs = True
            self.ends_in_cost |= _FORKS.isdisjoint(fields)
        if payoff:
            loss -= (amount := self.amount(payoff, "a payoff"))
            if not isinstance(written, Scalar):
                self.names_a_payoff = True
            elif amount > 0:
                self.bare_gain = self.bare_gain or written
            # A formula counts even while it is 0, or the answer's sign would turn as it varied.
            if not self.has_payoffs:
                self.has_payoffs = bool(amount or self.scope.formula(payoff, "a payoff").names)
        node = self.node(name, written, fields)
        return Branch(name, node, loss, payoff, cost, p)  # type: ignore[arg-type]

    def in_other_word(
        self, name: str, written: Node, fields: dict[str, Node], usual: str, other: str
    ) -> Node:
        self.other_words.add(other)
        return fields[written.one_of(name or "the tree", fields, usual, other)]

    def node(self, name: str, written: Node, fields: dict[str, Node]) -> TreeNode:
        forks = _FORKS.intersection(fields)
        if len(forks) > 1:
            if "observe" in forks and "then" not in fields:
                raise fields["observe"].error("what follows 'observe' goes under 'then'")
            written.one_of(name or "the tree", fields, "decide", "chance", "observe")
        if "observe" in forks:
            return self.observation(fields["observe"], fields.get("then"))
        if "then" in fields:
            raise fields["then"].error(
                "'then' goes with 'observe'; put a next 'decide' or 'chance' in its place"
            )
        if not forks:
            return END
        (kind,) = forks
        if not (node := self.nodes.get((kind, fields[kind]))):
            node = self.nodes[kind, fields[kind]] = self.fork(kind, fields[kind])
        return node

    def fork(self, kind: str, written: Node) -> TreeNode:
        by_chance = kind == "chance"
        if isinstance(written, Scalar) and self.events.names.find(written.text) is not None:
            raise written.error(f"for an event, write 'observe: {written.text}', and 'then'")
        entries = written.as_entries(f"'{kind}'")
        branches = tuple([self.branch(k.text, each, by_chance=by_chance) for k, each in entries])
        if by_chance:
            return TreeNode("chance", branches, self.probabilities(written, branches))
        return TreeNode("decide", branches)

    def observation(self, observed: Node, then: Node | None) -> TreeNode:
        name = observed.as_text("'observe'")
        if not self.events:
            raise observed.error(f"there is no event '{name}'; declare it under 'events'")
        if (event := self.events.names.find(name)) is None:
            raise observed.error(self.events.names.unknown(name))
        results = self.events[event].results
        if then is None:
            raise observed.error(
                f"'observe' needs 'then', with a node for each of {listing(results)}, or one "
                "for them all"
            )
        if not (node := self.nodes.get((event, then))):
            sequels = zip(results, _sequels(then, results), strict=True)
            branches = tuple([self.branch(result, each) for result, each in sequels])
            node = self.nodes[event, then] = TreeNode("observe", branches, event=event)
        return node

    def probabilities(self, written: Node, branches: Sequence[Branch]) -> tuple[Number, ...]:
        cells: list[Node] = [branch.p for branch in branches]  # type: ignore[misc]
        rests = [index for index, cell in enumerate(cells) if is_rest(cell)]
        values = [self.zero if is_rest(cell) else self.number(cell, "'p'") for cell in cells]
        rest = 1 - sum(values)
        # Nearly every node is plainly right, and is spared the cost of a table.
        is_as_typed = not rests and Revised not in map(type, cells)
        if min(values) >= 0 and is_as_typed and abs(rest) <= (not self.scope.exact) * _FLOAT_ERROR:
            return tuple(values)
        if len(rests) == 1 and (math.isnan(rest) or (min(values) >= 0 and rest > _SMALL_REST)):
            values[rests[0]] = rest
            return tuple(values)
        if math.isnan(rest):
            if rests:
                raise cells[rests[1]].error("only one of these probabilities can be 'rest'")
            return tuple(values)
        with self.faults.step():
            names = Names("branch", (branch.name for branch in branches))
            row = Mapping(
                [(Scalar(b.name, c.place), c) for b, c in zip(branches, cells, strict=True)],
                written.place,
            )
            table = read_probabilities(row, self.scope, names, "'chance'")
            values = complete(table, self.scope, "the probabilities")[:, 0].tolist()
        return tuple(values)

    def amount(self, cell: Node, what: str) -> Number:
        value = self.number(cell, what)
        if value > limits.LOSS or value < -limits.LOSS:
            raise cell.error(f"{what} beyond {limits.LOSS:g} is too large; use a larger unit")
        return value

    def number(self, cell: Node, what: str) -> Number:
        text = cell.as_text(what)
        if (value := self.numbers.get(text)) is None:
            names = self.scope.formula(cell, what).names if self.uncertain else ()
            is_uncertain = any(name in self.uncertain for name in names)
            value = self.numbers[text] = math.nan if is_uncertain else self.scope.number(cell, what)
        return value


def has_node_keys(written: Node) -> bool:
    """As against the names of branches."""
    return isinstance(written, Mapping) and None not in map(NODE_KEYS.find, written.keys)


def _fields(name: str, written: Node) -> dict[str, Node]:
    if isinstance(written, Scalar):
        return {"payoff": written}
    if isinstance(written, Mapping):
        fields = {key.text: value for key, value in written.entries}
        if _KEYS.issuperset(fields):
            return fields
        if len(fields) > 1 and all(NODE_KEYS.find(key) is None for key in fields):
            raise written.error(
                f"if {listing(fields)} are branches, put them under 'decide' or 'chance'; the keys "
                f"of a node are {listing(NODE_KEYS)}"
            )
    return written.fields(name or "the tree", (), NODE_KEYS)


def _sequels(then: Node, results: Names) -> list[Node]:
    """The node that follows each result."""
    if not isinstance(then, Mapping):
        return [then] * len(results)
    if tuple(keys := then.keys) == results.names:
        return [value for _, value in then.entries]
    # A result may be called `loss` or `cost`, so the reading that fits more of the keys is taken.
    as_results = sum(key == "*" or results.lookup(key) is not None for key in keys)
    if sum(NODE_KEYS.find(key) is not None for key in keys) > as_results:
        return [then] * len(results)
    named = [entry for entry in then.entries if entry[0].text != "*"]
    found, others = Mapping(named, then.place).by_name(results), then.get("*")
    missing = [result for index, result in enumerate(results) if index not in found]
    if missing and not others:
        raise then.error(
            f"'then' does not say what follows {listing(missing)}; add that, or \"*\" for every "
            "other result"
        )
    return [found.get(index, others or then) for index in range(len(results))]

"""The value of a tree as typed, found by listing every way that its events could turn out."""

import math

NODE_KEYS = {"payoff", "cost", "decide", "chance", "observe", "then"}


class TreeOracle:
    """`number` reads a cell. A world is a result for every event, with its probability."""

    def __init__(self, file, number):
        self.file, self.number = file, number
        self.results, self.worlds = {}, [({}, 1.0)]
        for name, event in file.get("events", {}).items():
            self.worlds = [
                (world | {name: result}, p * share)
                for world, p in self.worlds
                for result, share in self.distribution(name, event, world).items()
            ]

    def completed(self, cells):
        given = {name: self.number(cell) for name, cell in cells.items() if cell != "rest"}
        found = {name: given.get(name, 1 - sum(given.values())) for name in cells}
        total = sum(found.values())
        assert min(found.values()) > -1e-6
        assert abs(total - 1) < 1.1e-3
        return {name: p / total for name, p in found.items()}

    def distribution(self, name, event, world):
        cells, given = event.get("prior") or event["likelihood"], event.get("given", [])
        if isinstance(given, str):
            column = self.results[given].index(world[given])
            cells = {key: row[column] if type(row) is list else row for key, row in cells.items()}
        else:
            for cause in given:
                cells = cells[world[cause]]
        self.results.setdefault(name, list(cells))
        return self.completed(cells)

    def payoff(self, node, worlds):
        """The expected payoff from a node onwards, when only `worlds` are still possible."""
        if isinstance(node, str):
            return self.number(node)
        paid = self.number(node.get("payoff", "0")) - self.number(node.get("cost", "0"))
        if "decide" in node:
            return paid + max(self.payoff(child, worlds) for child in node["decide"].values())
        if "chance" in node:
            branches = node["chance"]
            chances = self.completed({name: child["p"] for name, child in branches.items()})
            return paid + sum(p * self.payoff(branches[key], worlds) for key, p in chances.items())
        return paid + (self.observing(node, worlds) if "observe" in node else 0)

    def observing(self, node, worlds):
        event, then, total = node["observe"], node["then"], 0
        is_one_node = isinstance(then, str) or then.keys() <= NODE_KEYS
        for result in self.results[event]:
            if left := [(world, p) for world, p in worlds if world[event] == result and p > 0]:
                child = then if is_one_node else then.get(result, then.get("*"))
                total += math.fsum(p for _, p in left) * self.payoff(child, left)
        return total / math.fsum(p for _, p in worlds)

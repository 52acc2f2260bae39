import json
from pathlib import Path

problem = json.loads(Path("tests.json").read_text())
tests = [(t["cost"], t["likelihood"], 3**i) for i, t in enumerate(problem["tests"].values())]
known = {}


def value(seen, ill, well):
    if seen not in known:
        best = min(a * ill + b * well for a, b in problem["loss"])
        for cost, ((p, q), (r, s)), digit in tests:
            if not seen // digit % 3:
                positive = value(seen + digit, ill * p, well * q)
                negative = value(seen + 2 * digit, ill * r, well * s)
                best = min(best, cost * (ill + well) + positive + negative)
        known[seen] = best
    return known[seen]


print(value(0, *problem["prior"]))

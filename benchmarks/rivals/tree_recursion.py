import yaml

with open("tree.yaml") as file:
    problem = yaml.load(file, yaml.CSafeLoader)
events = problem.get("events", {})


def value(node, belief):
    if not isinstance(node, dict):
        return node
    if "decide" in node:
        return max(value(each, belief) for each in node["decide"].values())
    if "chance" in node:
        return sum(each["p"] * value(each, belief) for each in node["chance"].values())
    if node.get("observe") == "state":
        return sum(p * each for p, each in zip(belief, node["then"].values(), strict=True))
    total = node.get("payoff", 0)
    for result, each in node.get("then", {}).items():
        likelihood = events[node["observe"]]["likelihood"][result]
        joint = [p * q for p, q in zip(belief, likelihood, strict=True)]
        total += sum(joint) * value(each, [p / sum(joint) for p in joint])
    return total


print(value(problem["tree"], list(events["state"]["prior"].values()) if events else None))

# Texaco offers Pennzoil 2 billion to settle. Pennzoil can ask for 5, and may
# end up in court. Figures: Clemen and Reilly, Making Hard Decisions.
name: Pennzoil against Texaco
description: A decision tree, to settle or to hold out
unit: billion dollars
tree:
  decide:
    settle: 2
    counter:
      chance:
        accepted: {p: 0.17, payoff: 5}
        refused:
          p: 0.5
          chance: &court
            upheld: {p: 0.2, payoff: 10.3}
            reduced: {p: 0.5, payoff: 5}
            overturned: {p: rest, payoff: 0}
        countered:
          p: rest
          decide:
            take: 3
            refuse: {chance: *court}

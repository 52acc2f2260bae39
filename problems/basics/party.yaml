# Kim's party is best outdoors, unless it rains. She is cautious: an even chance
# of $100 or nothing is worth less than $50 to her.
# Figures: Howard and Abbas, Foundations of Decision Analysis.
name: The party
description: A cautious host, and what a forecast is worth to her
unit: $
risk_tolerance: 50 / log(2)
prior: {sun: 0.4, rain: 0.6}
likelihood:
  fair: [0.8, 0.2]
  wet: rest
payoff:
  outdoors: [100, 0]
  porch: [90, 20]
  indoors: [40, 50]

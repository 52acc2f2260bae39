# A stall sells about 20 papers a day. A lost sale forgoes 0.70 of profit, and an
# unsold paper wastes 0.18. The best order is a quantile of demand, not its mean.
name: The newsvendor
description: How much to stock, when too little costs more than too much
unknowns:
  demand:
    prior: {poisson: {mean: 20}}
loss: {linear: {under: 0.70, over: 0.18}}

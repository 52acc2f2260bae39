# A stall sold 600 papers in 30 days. A lost sale forgoes 0.70 of profit, and an
# unsold paper wastes 0.18. The best order is a quantile of demand, not its mean.
name: The newsvendor
description: How much to stock, when too little costs more than too much
unknowns:
  rate:
    prior: {gamma: {shape: 1, rate: 0.05}}
    data: {poisson: {events: 600, exposure: 30}}
  demand:
    prior: {poisson: {mean: rate}}
estimate: demand
loss: {linear: {under: 0.70, over: 0.18}}

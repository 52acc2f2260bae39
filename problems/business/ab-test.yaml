# Two checkout pages were each shown to some visitors. Shipping the new one
# costs about as much as a 0.2% fall in sales would.
name: An A/B test
description: Ship the new page or keep the old, from two conversion rates
unit: sales a visitor
unknowns:
  old:
    prior: {beta: {alpha: 1, beta: 1}}
    data: {binomial: {successes: 120, trials: 2400}}
  new:
    prior: {beta: {alpha: 1, beta: 1}}
    data: {binomial: {successes: 141, trials: 2380}}
derived:
  lift: new / old - 1
utility:
  keep: old
  ship: new - 0.2%
# Stop, or go on? bayesdec value weighs n more visitors to each page. Each costs
# a little to test, and the choice is then made for those who are left.
population: 1000000
studies:
  a longer test:
    observe: {old: binomial, new: binomial}
    size: {from: 500, to: 50000}
    cost: 0.01 * n
    population: 1000000 - 2 * n

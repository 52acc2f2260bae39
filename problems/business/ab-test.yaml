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

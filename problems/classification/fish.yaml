# A packing plant tells salmon from sea bass by their lightness. A third of the
# catch is salmon. The exercise gives N(20, 4) and N(15, 2); here 4 and 2 are
# taken as variances. Try: bayesdec solve fish.yaml --observed 17
name: Salmon or sea bass
description: Where do two normal classes part, and how often is that wrong?
states: [salmon, bass]
prior: {salmon: 1/3, bass: 2/3}
likelihood:
  salmon: {normal: {mean: 20, variance: 4}}
  bass: {normal: {mean: 15, variance: 2}}
loss: zero-one

# A camera sorts apples from pears by colour. A wrong bin costs 1, and passing
# the fruit to a person costs 0.25, which pays whenever neither is 75% certain.
name: Fruit sorter
description: A classifier with a reject action
states: [apple, pear]
prior: {apple: 0.6, pear: 0.4}
likelihood:
  red: [0.60, 0.05]
  yellow: [0.30, 0.35]
  green: [0.10, 0.60]
loss:
  apple: [0, 1]
  pear: [1, 0]
  reject: 0.25

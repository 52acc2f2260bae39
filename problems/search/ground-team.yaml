# The lost robot again, now sought on foot. A team covers a square of 7 by 7
# miles, and rough ground costs more, so the likeliest place is over budget.
# Try --set budget.limit=75, or --set loss.miss.detection=0.8 --steps 3.
name: The lost robot, on a budget
description: The best search that a budget allows, over costly terrain
map:
  x: {from: 1, to: 60}
  y: {from: 1, to: 30}
location:
  mixture:
    - {weight: 32, normal: {mean: [40, 15], variance: 2}}
    - {weight: 18, normal: {mean: [15, 25], variance: 4}}
    - {weight: 50, normal: {mean: [25, 10], variance: 15}}
  within: {x: [0, 60], y: [0, 30]}
loss: {miss: {square: 7}}
terrain:
  - {name: plain, cost: 1}
  - {name: forest, cost: 3, x: [25, 50], y: [5, 25]}
  - {name: mountain, cost: 5, x: [30, 40], y: [10, 20]}
budget: {limit: 175, square: 7}

# A batch has one part in three faulty, or else two in three. Each part that is
# inspected costs 1, and a wrong verdict on the batch costs 20. The best plan
# stops as soon as one kind of result is far enough ahead. Try --set most=200.
name: Sequential sampling
description: Keep inspecting, or stop and judge the batch?
parameters: {most: 5}
states: [good, bad]
prior: uniform
tests:
  part:
    cost: 1
    repeat: most
    likelihood: {faulty: [1/3, 2/3], sound: rest}
loss:
  accept: [0, 20]
  refuse: [20, 0]

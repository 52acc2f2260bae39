# A robot has stopped somewhere along 100 miles of road, most likely near one of
# three depots. Each loss sends you to a different mile. Try --set loss=zero-one,
# --set loss=squared and --set 'loss={miss: {radius: 10}}'.
name: A robot lost along a road
description: One belief with three peaks, where each loss picks a different mile
unknowns:
  mile:
    prior:
      mixture:
        - {weight: 25, normal: {mean: 15, sd: 1.5}}
        - {weight: 35, normal: {mean: 35, sd: 6}}
        - {weight: 40, normal: {mean: 80, sd: 5}}
loss: absolute

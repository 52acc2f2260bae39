# A robot is lost on a 60 by 30 mile map, after Rasmus Bååth's example. It is
# probably near one of three places. A satellite can look anywhere within 15
# miles of one point, counting miles along the axes. Where should it look?
name: The lost robot
description: Where to search a map, when the belief has three peaks
map:
  x: {from: 1, to: 60}
  y: {from: 1, to: 30}
location:
  mixture:
    - {weight: 32, normal: {mean: [40, 15], variance: 2}}
    - {weight: 18, normal: {mean: [15, 25], variance: 4}}
    - {weight: 50, normal: {mean: [25, 10], variance: 15}}
  within: {x: [0, 60], y: [0, 30]}
loss: {miss: {radius: 15, distance: manhattan}}

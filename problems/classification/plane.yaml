# Two classes, each measured on two features. Their covariances differ, so the
# boundary is a parabola. Figures: Duda, Hart and Stork, Pattern Classification,
# chapter 2. Try: bayesdec solve plane.yaml --observed 3,1.9 --plot
name: Two classes in a plane
description: Discriminant functions for two multivariate normals
states: [w1, w2]
prior: uniform
likelihood:
  w1: {normal: {mean: [3, 6], covariance: [[0.5, 0], [0, 2]]}}
  w2: {normal: {mean: [3, -2], variance: 2}}
loss: zero-one

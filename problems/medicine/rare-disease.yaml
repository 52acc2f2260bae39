# One person in 200,000 has the disease, and the test is right 99% of the time.
# Yet a positive result means a chance of only 0.000495, because the healthy are
# so many that their false alarms swamp the true ones.
#
#   bayesdec posterior rare-disease.yaml --observed positive --explain
name: A rare disease
description: What does a positive result mean?
parameters: {prevalence: 1/200000, accuracy: 99%}
states: [ill, healthy]
prior: {ill: prevalence, healthy: rest}
likelihood:
  positive: [accuracy, 1 - accuracy]
  negative: rest
loss:  # invented, so that there is a decision as well
  treat: [0, 1]
  reassure: [500, 0]

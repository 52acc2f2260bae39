# The smallest kind of problem: nothing to observe, so the prior alone decides.
# Rain is the less likely state, and still the umbrella is worth its nuisance.
name: The umbrella
description: Deciding from the prior alone
states: [rain, dry]
prior: {rain: 30%, dry: rest}
loss:
  take: 1  # one number stands for every state
  leave: {rain: 5, dry: 0}

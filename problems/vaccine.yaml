# A person is either immune to this year's flu or vulnerable to it. A skin test
# gives one of four reactions, and the vulnerable tend to react more strongly.
# A needless vaccination costs 8, and a missed one 20. Figures: Coles (1999).
name: Flu vaccination
description: Who should be vaccinated, given a skin test?
states: {s1: immune, s2: vulnerable}
actions: {a1: vaccinate, a2: do not vaccinate}
prior: {s1: 0.6, s2: 0.4}
likelihood:  # p(reaction | state): a column for each state
  x1: [0.35, 0.09]
  x2: [0.30, 0.17]
  x3: [0.21, 0.25]
  x4: [0.14, 0.49]
loss:
  a1: [8, 0]
  a2: [0, 20]

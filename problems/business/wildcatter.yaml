# A wildcatter can drill, or walk away. Seismic soundings cost 10 and hint at
# what lies below. Figures, in thousands of dollars: Raiffa, Decision Analysis.
name: The oil wildcatter
description: Is a test worth its price before drilling?
states: [dry, wet, soaking]
prior: [0.5, 0.3, 0.2]
tests:
  seismic:
    cost: 10
    likelihood:
      closed: [0.1, 0.3, 0.5]
      open: [0.3, 0.4, 0.4]
      diffuse: rest
utility:
  drill: [-70, 50, 200]
  leave: 0
policies:
  timid: {test: seismic, then: {closed: drill, "*": leave}}

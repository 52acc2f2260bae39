# The wildcatter as a tree. Events run from cause to effect, and Bayes' rule
# turns them round. Figures, in thousands of dollars: Raiffa, Decision Analysis.
name: Soundings before drilling
description: A tree whose probabilities come from Bayes' rule
events:
  oil:
    prior: {dry: 0.5, wet: 0.3, soaking: 0.2}
  seismic:
    given: oil
    likelihood:
      closed: [0.1, 0.3, 0.5]
      open: [0.3, 0.4, 0.4]
      diffuse: rest
tree:
  decide:
    sound:
      cost: 10
      observe: seismic
      then: &choice
        decide:
          drill: {cost: 70, observe: oil, then: {dry: 0, wet: 120, soaking: 270}}
          leave: 0
    skip: *choice

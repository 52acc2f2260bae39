# A screening test, given as clinicians quote it. The figures are invented: a
# missed illness is a hundred times as bad as a needless referral.
#
#   bayesdec solve screening.yaml --set prevalence=0.1%
name: Screening
description: Whom to refer, by sensitivity and specificity
parameters: {prevalence: 2%}
states: [ill, well]
prior: {ill: prevalence, well: rest}
likelihood: {detects: ill, sensitivity: 90%, specificity: 95%}
loss:
  refer: {ill: 10, well: 1}
  discharge: {ill: 100, well: 0}

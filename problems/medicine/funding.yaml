# Should a health service fund a new drug? It adds quality-adjusted life years
# (QALYs) and costs more, and both are uncertain. wtp is what the service is
# willing to pay for a QALY. The figures are invented.
# Try: bayesdec sensitivity funding.yaml --vary wtp=0:50000 --plot
# To see which unknown is worth a study: bayesdec value funding.yaml --plot
name: Funding a new drug
description: Net benefit at a willingness to pay, with the value of more research
unit: a patient
population: 40000
parameters: {wtp: 20000}
unknowns:
  gain:
    prior: {normal: {mean: 0.30, sd: 0.15}}
  extra_cost:
    prior: {gamma: {shape: 25, scale: 200}}
utility:
  current: 0
  new: wtp * gain - extra_cost

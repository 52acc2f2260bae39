# A patient may have a clot. A blood test is cheap and rarely misses one, but
# often cries wolf; a scan is surer and costs more. The figures are invented.
# Try: bayesdec sensitivity work-up.yaml --vary prior.ill
name: Wait, test or treat
description: Which of two tests to run first, and when to run none
states: [ill, well]
prior: {ill: 15%, well: rest}
tests:
  blood:
    cost: 0.5
    likelihood: {detects: ill, sensitivity: 95%, specificity: 50%}
  scan:
    cost: 3
    likelihood: {detects: ill, sensitivity: 90%, specificity: 95%}
loss:
  wait: [100, 0]
  treat: [20, 25]

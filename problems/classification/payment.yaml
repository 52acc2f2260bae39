# A model scores each card payment for fraud. Approving a fraud loses its amount,
# declining an honest customer costs about 10, and a review costs 3 either way.
# Try: bayesdec decide payment.yaml scores.csv --probability fraud=score
name: Approve, review or decline
description: Turn a model's scores into actions, row by row
parameters: {amount: 100}
states: [fraud, honest]
prior: {fraud: 1%, honest: rest}
loss:
  approve: [amount, 0]
  review: 3
  decline: [0, 10]

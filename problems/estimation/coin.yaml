# A bent coin lands heads 7 times in 10. Before that you thought it roughly
# fair. Try: bayesdec posterior coin.yaml --set heads=700 --set tosses=1000
name: A bent coin
description: Estimate a coin's bias, and watch the prior wash out
parameters: {heads: 7, tosses: 10}
unknowns:
  theta:
    prior: {beta: {alpha: 2, beta: 2}}
    data: {binomial: {successes: heads, trials: tosses}}
loss: squared

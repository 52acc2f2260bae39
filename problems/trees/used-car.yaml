# Of a car's ten systems, one is faulty in a peach and six in a lemon, so what
# a first check finds changes the odds for a second. The buyer may pay for
# checks, and for a guarantee. Figures: Howard, The Used Car Buyer.
name: The used car
description: Tests that depend on each other
unit: $
events:
  car:
    prior: {peach: 0.8, lemon: 0.2}
  first:
    given: car
    likelihood: {fault: [1/10, 6/10], fine: rest}
  second:
    given: [car, first]
    likelihood:
      peach:
        fault: {fault: 0, fine: rest}
        fine: {fault: 1/9, fine: rest}
      lemon:
        fault: {fault: 5/9, fine: rest}
        fine: {fault: 6/9, fine: rest}
tree:
  decide:
    no test: &purchase
      decide:
        buy: {observe: car, then: {peach: 60, lemon: -100}}
        guarantee: {observe: car, then: {peach: 20, lemon: 40}}
        walk away: 0
    steering: {cost: 9, observe: first, then: *purchase}
    fuel and electrics:
      cost: 13
      observe: first
      then: {observe: second, then: *purchase}
    transmission:
      cost: 10
      observe: first
      then:
        decide:
          stop: *purchase
          differential: {cost: 4, observe: second, then: *purchase}

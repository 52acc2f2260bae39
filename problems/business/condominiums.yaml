# How many flats should a developer build, with no idea of the demand? Figures:
# Anderson, Sweeney and Williams, An Introduction to Management Science.
name: The condominiums
description: A payoff table with no prior
unit: million dollars
states: [strong, weak]
payoff:
  small: [8, 7]
  medium: [14, 5]
  large: [20, -9]

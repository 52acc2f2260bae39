# A gauge reads higher for cracked castings. Shipping a cracked one costs 40 and
# scrapping a sound one 10, while an X-ray settles the matter for 2. So the
# readings in between are rejected: passed on, not guessed at.
name: Ship, scrap or X-ray
description: A measurement with a reject region between two decisions
states: [sound, cracked]
prior: {sound: 80%, cracked: rest}
likelihood:
  sound: {normal: {mean: 10, sd: 1.5}}
  cracked: {normal: {mean: 14, sd: 1.5}}
loss:
  ship: [0, 40]
  scrap: [10, 0]
  x-ray: 2

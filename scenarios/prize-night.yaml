# A fast roller plays for a pot of 12 × $6.
# The amounts are from a real rule sheet. Assumed: which category each one is for.
extends: fast-roller
title: Who takes the pot?
rules:
  buy_in: $6
  prizes:                      # tied prizes are split
    - {name: Most buncos, by: buncos, amount: $25}
    - {name: Most wins, by: wins, amount: $20}
    - {name: Most losses, by: losses, amount: $15}
    - {name: Fuzzy die, by: fuzzy_die, amount: $12}

# Which house rules make Bunco closer, with less waiting? For `sweep` and `optimise`.
title: A closer game, with less waiting
game: bunco
replications: 2000             # at each point
remove_luck: no                # the luck terms say nothing about these metrics
players: 12
metrics:
  comebacks: comebacks
  lead_changes: lead_changes
  wait: {formula: room_mean(longest_wait), label: average player's longest wait}
sweep:
  metric: comebacks
  rules.bell_score: [21, 15, 11]
  rules.wipe_out: [none, {face: 1}]   # three 1s take a team's total
optimise:
  metric: comebacks
  budget: 20,000               # nights in all
  vary:
    rules.bell_score: [21, 15, 11]
    rules.wipe_out: [none, {face: 1}]
    rules.mini_bunco_ends_turn: [no, yes]
  subject_to:
    - {metric: wait, at_most: 50s}

game: bunco
title: A stored night
replications: 4
confidence: 0.95
smallest_effect: 1%
seed: 1
players:
- {name: Ann, speed: 2.0, strategy: steady}
- {name: Bea, speed: 1.0, strategy: steady}
- {name: Cleo, speed: 1.0, strategy: steady}
timing:
  grab: {dist: lognormal, mean: 1.2, sd: 0.5}
  roll: {dist: lognormal, mean: 1.5, sd: 0.5}
  score: {dist: lognormal, mean: 1.3, sd: 0.6}
strategies: {}
rules:
  sets: 1
  targets: [1, 2, 3, 4, 5, 6]
  changeover: 60.0
  breaks: []
  dice: 3
  target_die: 1
  bunco: 21
  mini_bunco: 5
  mini_bunco_ends_turn: false
  special_rolls: []
  bell_score: 21
  bell_table: head
  bell_rings: at_once
  at_bell: finish_turn
  min_turns: 0
  tie: roll_off
  team_size: 2
  rotation: ladder
  keep_partners: never
  ghost_buncos: partner
  prizes: []
  one_prize_each: false
  buy_in: 0.0
sweep:
  players.Ann.speed: [1, 2]
compare:
  variants:
    fast: {}
    steady: {players.Ann.speed: 1}

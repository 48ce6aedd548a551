game: bunco
replications: 100
confidence: 0.95
smallest_effect: 1%
remove_luck: false
seed: 1
players:
- {name: Player, count: 8, speed: 1.0, strategy: steady}
timing:
  grab: {dist: lognormal, mean: 1.2, sd: 0.5}
  roll: {dist: lognormal, mean: 1.5, sd: 0.5}
  score: {dist: lognormal, mean: 1.3, sd: 0.6}
tempo: 1.0
tiring: 0.0
strategies: {}
rules:
  sets: 1
  targets: [1]
  changeover: 60.0
  breaks: []
  dice: 3
  target_die: 1
  bunco: 21
  mini_bunco: 5
  mini_bunco_ends_turn: false
  special_rolls: []
  first_roller: drawn
  bell_score: 5
  bell_table: head
  bell_rings: at_once
  at_bell: finish_turn
  min_turns: 0
  min_turns_at: all_tables
  tie: roll_off
  team_size: 2
  rotation: ladder
  keep_partners: never
  ghost_buncos: partner
  prizes:
  - name: Booby
    by: [fewest_rolls]
    amount: 40%
    ties: split
  - name: Top
    by: [rolls]
    amount: 60%
    ties: split
  one_prize_each: false
  buy_in: 5.0
  currency: $
equilibrium:
  metric: profit
  strategies:
    slow: {speed: 0.25}
    fast: {speed: 4}

game: pig
replications: 2
confidence: 0.95
smallest_effect: 1%
seed: 1
players:
- name: Player
  count: 2
  speed: 1.0
  strategy: steady
  options: {hold_at: 20}
timing:
  grab: {dist: lognormal, mean: 1.2, sd: 0.5}
  roll: {dist: lognormal, mean: 1.5, sd: 0.5}
  score: {dist: lognormal, mean: 1.3, sd: 0.6}
tempo: 1.0
tiring: 0.0
strategies: {}
rules: {goal: 100}
sensitivity:
  metric: duration
  vary:
    tempo: {from: 0.5, to: 2, scale: linear}
    timing.grab.mean: [1, 2]
  against: {timing.score.mean: 3}
  samples: 32

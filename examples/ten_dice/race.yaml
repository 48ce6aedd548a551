# Here speed does decide the winner. For `run`, `sweep` and `compare`.
title: What is speed worth in a ten-dice race?
game: ten_dice
replications: 2000
players:
  - {name: Ann, speed: 1.5}
  - {name: Guest, count: 3}
sweep:
  players.Ann.speed: [0.5, 1, 1.5, 2]
compare:
  variants:
    steady: {players.Ann.speed: 1}
    hurry when behind: {players.Ann.speed: 1, players.Ann.strategy: hurry_when_behind}
    rush: {players.Ann.speed: 2}

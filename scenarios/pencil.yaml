# The pencil game with one fast player. For `run`, `sweep` and `compare`.
title: Does rolling faster win the pencil game?
game: pencil
players:
  - {name: Ann, speed: 1.5}
  - {name: Guest, count: 3}
rules: {seating: random}
sweep:
  players.Ann.speed: [0.5, 0.75, 1, 1.5, 2, 3]
# Her speed covers her writing too. These variants take the two apart.
compare:
  variants:
    as the others: {players.Ann.speed: 1}
    rolls twice as fast:
      players.Ann.speed: 2
      players.Ann.timing: {reach: 2, write: {dist: lognormal, mean: 1.2, sd: 0.4}}
    writes twice as fast:
      players.Ann.speed: 1
      players.Ann.timing: {reach: 0.5, write: {dist: lognormal, mean: 0.3, sd: 0.1}}
    both: {players.Ann.speed: 2}

# Ann against Bob, who banks at 300 and keeps all that score. For `sweep` and `optimise`.
title: When should one bank at Farkle?
game: farkle
players: [Ann, Bob]
rules: {seating: random}
sweep:
  players.Ann.options.bank_at: [100, 200, 250, 300, 350, 400, 500, 750]
  players.Ann.options.keep: [all, fewest]
optimise:
  vary:
    players.Ann.options.bank_at: {from: 100, to: 1000}
    players.Ann.options.keep: [all, fewest]

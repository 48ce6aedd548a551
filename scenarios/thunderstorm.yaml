# Thunderstorm for four, with its rules spelt out.
title: Thunderstorm for four
game: thunderstorm
replications: 100000
players: 4                     # seated in this order; the first starts
rules:
  dice: 6
  house_lines: 6               # so the seventh failure is fatal
  after_lightning: pass        # or reset: the next player gets all the dice
  seating: listed              # or random

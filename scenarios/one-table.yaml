# House rules: four players and no teams.
# Source: playbunco.com/rules.html. Assumed: all that is not set here.
title: One table
game: bunco
players: 4
rules:
  team_size: 1
  rotation: none
  prizes:
    - {name: Winner, by: [wins, buncos, points]}

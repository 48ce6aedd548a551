# House rules: three 6s start a scramble for the dice.
# Source: partygamecentral.com/gametmpstd.php?gnm=40.
# Assumed: 24 rounds, that the roller goes on after a scramble, and all that is not set here.
title: Sixes with a scramble
game: bunco
rules:
  targets: [6, 6, 6, 6, 6, 6]
  bunco: 3
  special_rolls:
    - {when: bunco, scramble: 1}   # each die is worth 1 to the team that grabs it
  wipe_out: {face: 1}
  rotation: drop
  keep_partners: head

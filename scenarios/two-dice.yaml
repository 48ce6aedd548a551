# House rules: two dice, a rolled target and the bell at 50.
# Source: bekahcubed.menterz.com/blog/?p=862.
# Assumed: that a bunco of 3s outranks the wipe-out, and all that is not set here.
title: Two dice
game: bunco
rules:
  dice: 2
  targets: rolled
  bunco: 25
  mini_bunco: 5
  wipe_out: {face: 3}
  bell_score: 50
  bell_rings: end_of_turn
  rotation: drop
  keep_partners: head

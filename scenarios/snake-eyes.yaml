# House rules: three 1s wipe out the team's total.
# Source: geocities.ws/mhbunco/Rules.html. Assumed: all that is not set here.
title: Snake eyes
game: bunco
rules:
  targets: [2, 3, 4, 5, 6]
  wipe_out: {face: 1, ends_turn: yes}
  rotation: drop
  ghost_buncos: partner

# House rules: everybody gets a turn, even after the bell.
# Source: meetup.com/rollemladies/pages/Rules_and_Prizes/. Assumed: all that is not set here.
title: Everyone rolls
game: bunco
rules:
  min_turns: 1
  rotation: drop

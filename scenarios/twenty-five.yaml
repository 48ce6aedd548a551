# House rules: bunco and bell at 25, and one prize a player.
# Source: buncofun.com/bunco_terms.htm and bunco_prizes.htm.
# Assumed: that the prizes are listed largest first, and all that is not set here.
title: Twenty-five
game: bunco
rules:
  bunco: 25
  bell_score: 25
  mini_bunco_ends_turn: yes
  at_bell: finish_run
  one_prize_each: yes          # the larger; without amounts, the earlier
  prizes:
    - {name: Most buncos, by: buncos}
    - {name: Most wins, by: wins}
    - {name: Highest score, by: points}
    - {name: Most losses, by: losses}
    - {name: Fuzzy dice, by: fuzzy_die}

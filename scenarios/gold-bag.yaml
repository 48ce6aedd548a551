# House rules: a bunco wins the round outright.
# Source: angelfire.com/games6/bunco/rules.html.
# Assumed: that any table can end the round, which is inferred, and all that is not set here.
title: Gold bag
game: bunco
rules:
  special_rolls:
    - {when: bunco, wins_round: yes}
  bell_table: any
  at_bell: finish_run          # only a player on a scoring run goes on
  prizes:
    - {name: Money bag, by: fuzzy_die}   # it goes to the latest bunco

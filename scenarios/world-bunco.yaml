# House rules: the World Bunco Association's.
# Source: worldbunco.com/rules1.html and lingo1.html.
# Assumed: the ladder, which is known from second-hand summaries, and all that is not set here.
title: World Bunco Association rules
game: bunco
rules:
  rotation: ladder
  ghost_buncos: partner        # the team gets the points, and the ghost's partner the tally
  prizes:
    - {name: Most wins, by: wins}
    - {name: Most buncos, by: buncos}

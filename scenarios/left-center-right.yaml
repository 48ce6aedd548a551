# Six players, whose dice make every choice. For `run` and `sweep`.
title: Which seat is best at Left-Center-Right?
game: left_center_right
replications: 100000
players: [Ann, Bea, Cleo, Dot, Eve, Fay]
sweep:
  metric: duration
  rules.chips: [1, 2, 3, 4, 5]

# Thunderstorm for four to eight. For `sweep`.
extends: thunderstorm
title: How does Thunderstorm change with the size of the table?
sweep:
  players: [4, 5, 6, 7, 8]

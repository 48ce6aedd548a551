"""What a game is built from: streams, time, dice, players, the bell and the declaration."""

# The fast roller, timed by a progress counter.
extends: fast-roller
title: Does rolling faster pay under the tick model?
timing:
  ticks:
    step: [1, 10]              # what each tick adds to the counter
    seconds: 0.25              # the length of a tick at speed 1
    thresholds: [25, 50, 75]   # where the dice are grabbed, rolled and scored

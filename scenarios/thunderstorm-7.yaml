# Thunderstorm for seven.
extends: thunderstorm
title: Thunderstorm for seven
players: 7

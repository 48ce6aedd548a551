# Thunderstorm for five.
extends: thunderstorm
title: Thunderstorm for five
players: 5
